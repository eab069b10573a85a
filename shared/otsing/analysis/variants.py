"""What cutting a text into words loses: accents, joints, the parts of names in code, and signs.

A *token* here is a stretch of text, as written, that can be found by more than its words: Wi-Fi by
`wifi`, sendSignedPayment by `signed`, and `->>`, which has no words, by itself.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from otsing.analysis.memo import Memo
from otsing.analysis.words import LETTER, MAX_LETTERS, OPERATOR_CHARACTERS, fold, is_unspaced

MAX_PIECES = 6  # of one word; with more it is a hash or a key, whose pieces mean nothing
_MAX_JOINED = 6  # words
_MIN_PART = 3  # characters

# Letters that Unicode does not compose from a plain letter and a mark.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
)
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_ACCENT = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+")  # Cyrillic й is a letter of its own
ESTONIAN_VOWELS = "õäöü"

_APOSTROPHES = "'’"
_ELIDED = "l|d|j|m|n|s|t|c|qu|jusqu|lorsqu|puisqu|un|all|dall|dell|nell|sull"
# What an apostrophe only leans on a word: l'école, user's. Joining it would make other words.
CLITIC = re.compile(
    rf"^(?:{_ELIDED})[{_APOSTROPHES}](?={LETTER}{{2}})|(?<={LETTER})[{_APOSTROPHES}](?:s|ll|re|ve|d|m)$",
    re.IGNORECASE,
)
_RUN = re.compile(
    r"\b[A-Z]{1,3}[/&][A-Z]{1,3}\b"  # I/O, R&D
    rf"|{LETTER}+(?:(?:[-‐‑.·{_APOSTROPHES}]|_+){LETTER}+)*"
)
_PIECE = re.compile("A{2,}a(?!a)|A+(?!a)|A?a+|0+")  # in a word's shape: URLs, HTML, Page, 101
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
    rf"(?<![A-Za-z\d.])\.[A-Za-z]+|[A-Za-z_]+\(\*\)|{OPERATOR.pattern}|{_EMOJI}|{SYMBOL.pattern}"
)
# These find the word too, and prefer a page that has the sign: --all, \copy, $PATH, #include.
SIGIL = re.compile(r"(?<![\w-])(?:--[A-Za-z][\w-]*|[\\$@#][A-Za-z]\w*)", re.ASCII)
_ESCAPED = str.maketrans({each: f"%{ord(each):X}" for each in "%|@"})  # they have a use in terms


class Variants(NamedTuple):
    """The folded words that a token stands for, besides its own."""

    whole: str  # its words joined, or "" if it is one word
    parts: tuple[str, ...]  # the pieces of its words, and neighbouring pieces joined
    signs: tuple[str, ...]  # as terms


def unaccented(word: str, keep: str = "") -> list[str]:
    """How a folded word is typed without its accents: müller as muller and as mueller."""
    if word.isascii():
        return []
    spellings = (word,) if keep else (word, word.translate(_DIGRAPHS))
    plain = ("".join(c if c in keep else _unaccented(c) for c in each) for each in spellings)
    return [each for each in dict.fromkeys(plain) if each != word]


def with_digraphs(word: str) -> str:
    return word.translate(_DIGRAPHS)


def _unaccented(letter: str) -> str:
    plain = _ACCENT.sub("", decomposed := unicodedata.normalize("NFD", letter))
    return (letter if plain == decomposed else plain).translate(_PLAIN)


def is_sign(text: str) -> bool:
    return _SIGN.fullmatch(text) is not None


def sign_term(sign: str) -> str:
    return sign.lower().translate(_ESCAPED)[:MAX_LETTERS]


def tokens(text: str) -> Iterator[str]:
    """The tokens of a tidy text."""
    return chain.from_iterable(_TOKENS.each(text.split()))


def _tokens_in(chunk: str) -> tuple[str, ...]:
    bare = chunk.strip(",;()\"'“”").rstrip(".:")
    if bare.isalpha() and (bare.islower() or bare.istitle() or bare.isupper()) and bare.isascii():
        return ()
    runs = (run for run in _RUN.findall(chunk) if not run.isalnum() or len(pieces(run)) > 1)
    found = (*runs, *_SIGN.findall(chunk), *SIGIL.findall(chunk))
    return tuple(each for each in found if len(each) <= 2 * MAX_LETTERS)


# Most of a page's chunks between spaces were seen before, and most have no token.
_TOKENS = Memo(_tokens_in, 150_000, keep=lambda chunk: len(chunk) <= MAX_LETTERS)


def character_pairs(words: Sequence[str]) -> list[str]:
    """In a script without spaces, each two neighbouring characters, since they may be a word."""
    unspaced = set(filter(is_unspaced, set(words)))
    if not unspaced:
        return []
    return [a + b for a, b in pairwise(words) if a in unspaced and b in unspaced]


def pieces(word: str) -> list[str]:
    """A word as written, cut where its case changes and around its numbers. They are folded."""
    if word.isdigit() or (word.isalpha() and (word.islower() or word.istitle() or word.isupper())):
        return [fold(word)]
    shape = "".join("A" if c.isupper() else "0" if c.isdigit() else "a" for c in word)
    found = [fold(word[slice(*each.span())]) for each in _PIECE.finditer(shape)]
    return found if len(found) <= MAX_PIECES else [fold(word)]


def joined(words: Sequence[str]) -> str:
    """Folded words as one, or "" if two numbers would meet: 2.14 is not 214."""
    if any(a[-1].isdigit() and b[0].isdigit() for a, b in pairwise(words)):
        return ""
    return "".join(words)[:MAX_LETTERS]


def without_version_mark(pieces: list[str]) -> list[str]:
    return pieces[1:] if pieces[0] == "v" and pieces[1].isdigit() else pieces


def of(token: str) -> Variants:
    if not _RUN.fullmatch(token):
        return Variants("", (), (sign_term(token),))
    # A clitic is a part of a name: L'Oréal.
    if (clitic := CLITIC.search(token)) and not token[clitic.end() :][:1].isupper():
        token = CLITIC.sub("", token)
    written = re.findall(f"{LETTER}+", token)
    words = list(map(fold, written))
    cut = [piece for word in written for piece in pieces(word)]
    whole = joined(words) if 1 < len(words) <= _MAX_JOINED else ""
    parts = chain(cut, map(joined, pairwise(cut)), map(joined, pairwise(words)))
    known = {whole, *words}
    return Variants(
        whole,
        tuple(p for p in dict.fromkeys(parts) if len(p) >= _MIN_PART and p not in known),
        (*_versions(token), *map(sign_term, _ENDING.findall(token))),
    )


def _versions(token: str) -> Iterator[str]:
    """The 2.14 and 2.14.1 of v2.14.1. A number that no letter touches is found as a phrase."""
    for found in _DOTTED_NUMBER.finditer(token):
        if token[: found.start()][-1:].isalpha() or token[found.end() :][:1].isalpha():
            numbers = found[0].split(".")[:_MAX_JOINED]
            yield from (".".join(numbers[:end]) for end in range(2, len(numbers) + 1))
