"""What cutting a text into words loses: joints, the parts of names in code, and signs.

A *token* here is a stretch of text, as written, that can be found by more than its words: Wi-Fi by
`wifi`, sendSignedPayment by `signed`, and `->>`, which has no words, by itself. A
number in groups is a token too, as its digits alone.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, pairwise
from typing import NamedTuple

from otsing.analysis import numbers
from otsing.analysis.memo import Memo
from otsing.analysis.words import (
    APOSTROPHES,
    LETTER,
    LETTER_APOSTROPHES,
    MAX_LETTERS,
    OPERATOR_CHARACTERS,
    fold,
    is_unspaced,
)

MAX_PIECES = 6  # of one word; with more it is a hash or a key, whose pieces mean nothing
_MAX_JOINED = 6  # words
_MIN_PART = 3  # characters

_ELIDED = "l|d|j|m|n|s|t|c|qu|jusqu|lorsqu|puisqu|un|all|dall|dell|nell|sull"
# What an apostrophe only leans on a word: l'école, user's. Joining it would make other words.
CLITIC = re.compile(
    rf"^(?:{_ELIDED})[{APOSTROPHES}](?=[^\W_]{{2}})|(?<=[^\W_])[{APOSTROPHES}](?:s|ll|re|ve|d|m)$",
    re.IGNORECASE,
)
_RUN = re.compile(
    r"\b[A-Z]{1,3}[/&][A-Z]{1,3}\b"  # I/O, R&D
    rf"|{LETTER}+(?:(?:[-‐‑.·{APOSTROPHES}]|_+){LETTER}+)*"
)
_PIECE = re.compile("[A-Z]{2,}[a-z](?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")  # URLs, HTML, Ab
_LETTERS = re.compile(rf"[^\W_{LETTER_APOSTROPHES}]+")
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
_LETTER_APOSTROPHE = re.compile(f"[{LETTER_APOSTROPHES}]")
_NUMBER = re.compile(r"[\d.-]+")
_TWO_NUMBERS = re.compile(r"\d \d")
_BRACKETS_AS_SPACES = bytes.maketrans(b'()[]{},;"\n', b" " * 10)
_STARRED = re.compile(r"\b[A-Za-z_]{1,30}\(\*\)")  # count(*)
_DOTTED_NUMBER = re.compile(r"\d+(?:\.\d+)+")
_ENDING = re.compile(r"(?!\.(?:com|net|org)$)\.[A-Za-z]+$")  # of report.pdf, and of no host's name

_EMOJI = "[\U0001f1e6-\U0001f1ff]{2}|[\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001f3fa\U0001f400-\U0001faff]"  # noqa: E501
EMOJI = re.compile(_EMOJI)  # a flag is two characters, and a skin tone makes no difference
SYMBOL = re.compile("[¢-¥§©®°±¶×÷\u20a0-\u20bf\u2190-\u22ff]")  # currencies, arrows, mathematics
_OPERATOR_CHARACTER = f"[{re.escape(OPERATOR_CHARACTERS)}]"
# Rules and emphasis (---, **, ?!) are no operators.
OPERATOR = re.compile(
    rf"(?<!{_OPERATOR_CHARACTER})(?!(?:[-*]+|[?!]*![?!]*|\?{{3,}})(?!{_OPERATOR_CHARACTER}))"
    rf"{_OPERATOR_CHARACTER}{{2,4}}(?!{_OPERATOR_CHARACTER})"
)
# A query that is one of these means the sign, and not the word in it.
_SIGN = re.compile(
    rf"(?<![A-Za-z\d.])\.[A-Za-z]+|{_STARRED.pattern}|{OPERATOR.pattern}|{_EMOJI}|{SYMBOL.pattern}"
)
# These find the word too, and prefer a page that has the sign: --all, \copy, $PATH, #include.
SIGIL = re.compile(r"(?<![\w-])(?:--[A-Za-z][\w-]*|[\\$@#][A-Za-z]\w*)", re.ASCII)
_ESCAPED = str.maketrans({each: f"%{ord(each):X}" for each in "%|@"})  # they have a use in terms


class Variants(NamedTuple):
    """The folded words that a token stands for, besides its own."""

    whole: str  # its words joined, or "" if it is one word
    parts: tuple[str, ...]  # the pieces of its words, and neighbouring pieces joined
    signs: tuple[str, ...]  # as terms


def is_sign(text: str) -> bool:
    return _SIGN.fullmatch(text) is not None


def sign_term(sign: str) -> str:
    return sign.lower().translate(_ESCAPED)[:MAX_LETTERS]


def exact_term(typed: str) -> str:
    """The term of the pages that write a word just so, if it has a sigil or a clitic; else ""."""
    if SIGIL.fullmatch(typed):
        return sign_term(typed)
    if CLITIC.search(typed):
        return "'".join(map(fold, _LETTERS.findall(typed)))[:MAX_LETTERS]
    return ""


def tokens(text: str) -> Iterator[str]:
    """The tokens of a tidy text."""
    spaced = text.encode(errors="replace").translate(_BRACKETS_AS_SPACES).replace(b". ", b" ")
    chunks = spaced.decode().split()
    # Most chunks are plain words, which these two filters pass over at the speed of C.
    not_words: Iterator[str] = filterfalse(str.isalpha, chunks)
    mixed_case = filter(str.isalpha, filterfalse(str.istitle, filterfalse(str.islower, chunks)))
    if any(map(text.__contains__, LETTER_APOSTROPHES)):  # which `isalpha` takes for letters
        not_words = chain(not_words, filter(str.isalpha, filter(_LETTER_APOSTROPHE.search, chunks)))
    found = chain.from_iterable(_TOKENS.each(chain(not_words, mixed_case)))
    return chain(found, numbers.grouped(text), _STARRED.findall(text) if "(*)" in text else ())


def _tokens_in(chunk: str) -> tuple[str, ...]:
    found = [run for run in _RUN.findall(chunk) if _has_pieces(run)]
    if found != [chunk]:
        found += _SIGN.findall(chunk) + SIGIL.findall(chunk)
    return tuple([each for each in found if len(each) <= 2 * MAX_LETTERS])


def _has_pieces(run: str) -> bool:
    if run.isalpha() and (run.isascii() or not _LETTER_APOSTROPHE.search(run)):
        return not (run.islower() or run.istitle() or run.isupper())
    return not _NUMBER.fullmatch(run)


_TOKENS = Memo(_tokens_in, 100_000, keep=lambda chunk: len(chunk) <= 2 * MAX_LETTERS)


def character_pairs(words: Sequence[str]) -> dict[str, int]:
    """How often each two characters of a script without spaces are neighbours, as in a word."""
    unspaced = set(filter(is_unspaced, set(words)))
    pairs = Counter(pairwise(words)).items()
    return {a + b: count for (a, b), count in pairs if a in unspaced and b in unspaced}


def pieces(word: str) -> list[str]:
    """A word as written, cut where its case changes and around its numbers. They are folded."""
    if not _has_pieces(word):
        return [fold(word)]
    if word.isascii() and word.isalnum():
        found = " ".join(_PIECE.findall(word)).lower().split()
    else:
        shape = "".join("A" if c.isupper() else "0" if c.isdigit() else "a" for c in word)
        found = [fold(word[slice(*each.span())]) for each in _PIECE.finditer(shape)]
    return found if len(found) <= MAX_PIECES else [fold(word)]


def joined(words: Sequence[str]) -> str:
    """Folded words as one, or "" if two numbers would meet in no long code: 2.14 is not 214."""
    whole = "".join(words)[:MAX_LETTERS]
    if _TWO_NUMBERS.search(" ".join(words)):
        return whole if sum(map(str.isdigit, whole)) >= numbers.MIN_CODE_DIGITS else ""
    return whole


def without_version_mark(pieces: list[str]) -> list[str]:
    return pieces[1:] if pieces[0] == "v" and pieces[1].isdigit() else pieces


def of(token: str) -> Variants:
    """Those of one of `tokens`."""
    if not (token[0].isalnum() and token[-1].isalnum()):
        return Variants("", (), (sign_term(token),))
    if token.isdecimal():  # the digits of a number in groups
        return Variants(token, (), ())
    signs: tuple[str, ...] = ()
    if _APOSTROPHE.search(token) and (clitic := CLITIC.search(token)):
        signs = (exact_term(token),)
        if not token[clitic.end() :][:1].isupper():  # in L'Oréal it is a part of a name
            token = CLITIC.sub("", token)
    written = _LETTERS.findall(token)
    words = list(map(fold, written))
    cut = [piece for word in written for piece in pieces(word)]
    whole = joined(words) if 1 < len(words) <= _MAX_JOINED else ""
    parts = [*map(joined, pairwise(words))] if len(words) > 2 else []
    if cut != words:
        parts += [*cut, *map(joined, pairwise(cut))]
    parts = [part for part in parts if len(part) >= _MIN_PART and part not in words]
    if "." in token:
        signs += (*_versions(token), *map(sign_term, _ENDING.findall(token)))
    return Variants(whole, tuple(parts), signs)


def _versions(token: str) -> Iterator[str]:
    """The 2.14 and 2.14.1 of v2.14.1. A number that no letter touches is found as a phrase."""
    for found in _DOTTED_NUMBER.finditer(token):
        if token[: found.start()][-1:].isalpha() or token[found.end() :][:1].isalpha():
            parts = numbers.in_ascii(found[0]).split(".")[:_MAX_JOINED]
            yield from (".".join(parts[:end]) for end in range(2, len(parts) + 1))
