"""What a word is. Pages, queries and snippets are all cut by these rules."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain

from otsing.analysis import numbers
from otsing.analysis.memo import Memo

MAX_LETTERS = 64  # of one word; the rest is not compared

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul have no spaces to go by, or glue endings on.
# Each character counts as a word, so a run of them is found as a phrase.
HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3\u3041-\u3096"
    f"\u30a1-\u30fa\u30fc\uac00-\ud7a3\uff66-\uff9d{HAN}"
)
# The soft hyphen, spaces and joiners of no width, marks of direction and variation selectors.
INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
OPERATOR_CHARACTERS = "-<>=!~@#%^&|*+/?:"
_POINTS = "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"  # vowels, stretching
_MARKS = f"\u0300-\u036f\u0900-\u0963\u0966-\u0df3{_POINTS}{INVISIBLE}"
# Keyboards have one apostrophe for all of these. Unicode counts the first few as letters.
LETTER_APOSTROPHES = "\u02b9\u02bb\u02bc\u02bd\u02be\u02bf\ua78c"  # as the ʻokina of Hawaiʻi
APOSTROPHES = f"{LETTER_APOSTROPHES}'’‘´`′＇"
LETTER = rf"[^\W_{UNSPACED}{LETTER_APOSTROPHES}]"

WORD = re.compile(
    rf"[A-Za-z](?:\+\+|#(?![^\W\d{UNSPACED}]))"  # C++ and C#, but not the c of file.c#top
    rf"|{LETTER}+(?:[{_MARKS}]+{LETTER}*)*"
    rf"|[{UNSPACED}][\u3099\u309a\uff9e\uff9f]?"
)
HAN_WORD = re.compile(f"[{HAN}]+")
_ONE_UNSPACED = re.compile(f"[{UNSPACED}]")
_HIDDEN = re.compile(f"[{INVISIBLE}\ud800-\udfff]")  # and halves of characters
# What is still loose after composing: stress marks, and the dot that İ leaves behind.
_IGNORED = re.compile(f"[\u0300\u0301\u0307{_POINTS}{INVISIBLE} ]")
# Beside these, `WORD` need not be asked where a word begins and ends.
_ASCII_LETTERS = frozenset(string.ascii_lowercase)
_ASCII_GAPS = frozenset(["", *" \n.,;:()"])
_CHANGED_BY_FOLDING = re.compile(
    f"[ßςёևµ²³¹\u0300\u0301\u0e33{_POINTS}{INVISIBLE}\ufb00-\ufb06\uff10-\uff9f]|[^\\D0-9]"
)


def fold_uncached(word: str) -> str:
    if word.isascii():
        return word.lower()[:MAX_LETTERS]
    word = word[: 4 * MAX_LETTERS]
    composed = unicodedata.normalize("NFC", unicodedata.normalize("NFKC", word).casefold())
    return numbers.in_ascii(_IGNORED.sub("", composed).replace("ё", "е")[:MAX_LETTERS]) or word


_FOLDED = Memo(fold_uncached, 100_000, keep=lambda word: len(word) <= MAX_LETTERS)


def fold(word: str) -> str:
    """A word as it is compared: without case or invisible characters, and with ASCII digits."""
    return _FOLDED[word]


def words(text: str) -> list[str]:
    """The folded words of a text, in order."""
    pieces = text.encode(errors="replace").translate(_ROUGHLY_CUT).split()
    return list(chain.from_iterable(_PIECES.each(pieces)))


def _words_in(piece: bytes) -> tuple[str, ...]:
    if piece.isalnum():  # in ASCII, and already in lower case
        return (piece[:MAX_LETTERS].decode(),)
    return tuple(_FOLDED.each(WORD.findall(unicodedata.normalize("NFC", piece.decode()))))


# A text is first cut at ASCII's gaps. Most of the pieces were seen before, and looking one up is
# far quicker than applying the rules to it.
_GAPS = bytes(set(string.punctuation.encode()) - set(b"+#_"))  # those three matter to C++ and C#
_ROUGHLY_CUT = bytes.maketrans(_GAPS, b" " * len(_GAPS)).lower()
_PIECES = Memo(_words_in, 150_000, keep=lambda piece: len(piece) <= MAX_LETTERS)


def is_unspaced(word: str) -> bool:
    return _ONE_UNSPACED.match(word) is not None


def has_unspaced(text: str) -> bool:
    return _ONE_UNSPACED.search(text) is not None


def tidy(text: str) -> str:
    """A text composed and without invisible characters, as `find` needs it."""
    return text if text.isascii() else unicodedata.normalize("NFC", _HIDDEN.sub("", text))


def find(text: str, wanted: Iterable[str]) -> list[tuple[int, int, str]]:
    """Where folded words or lower-case tokens are in a tidy text, in order: (start, end, word)."""
    lowered = text.replace("İ", "i").lower()
    spellings = {word: word for word in wanted}
    if not lowered.isascii() and _CHANGED_BY_FOLDING.search(lowered):
        odd = {piece for piece in set(lowered.split()) if _CHANGED_BY_FOLDING.search(piece)}
        written = WORD.findall(" ".join(odd))
        spellings |= {each: fold(each) for each in written if fold(each) in spellings}
    found = [
        (start, end, word)
        for spelling, word in spellings.items()
        if spelling in lowered  # few are, and this is far quicker than a call
        for start, end in _places(lowered, spelling)
    ]
    if any(len(word) >= numbers.MIN_DIGITS for word in filter(str.isdecimal, spellings)):
        found += [place for place in numbers.places(lowered) if place[2] in spellings]
    return sorted(found)


def _places(lowered: str, spelling: str) -> Iterator[tuple[int, int]]:
    if not WORD.fullmatch(spelling):
        yield from _token_places(lowered, spelling)
        return
    start, is_plain = lowered.find(spelling), not is_unspaced(spelling)
    while start >= 0:
        end = start + len(spelling)
        if is_plain and start and lowered[start - 1] in _ASCII_LETTERS:
            end = start + 1  # inside a longer word
        elif lowered[start - 1 : start] in _ASCII_GAPS and lowered[end : end + 1] in _ASCII_GAPS:
            yield start, end
        else:
            whole = WORD.match(lowered, start)
            before = WORD.match(lowered, start - 1) if start else None
            is_inside = before and before.end() > start
            if whole and whole[0][:MAX_LETTERS] == spelling and not is_inside:
                yield whole.span()
            end = whole.end() if whole else start + 1
        start = lowered.find(spelling, end)


def _token_places(lowered: str, token: str) -> Iterator[tuple[int, int]]:
    """Where a token such as wi-fi or ->> stands, and is no part of a longer word or operator."""

    def continues(edge: str, beyond: str) -> bool:
        if edge.isalnum():
            return beyond.isalnum() and not is_unspaced(beyond)
        return bool(beyond) and edge in OPERATOR_CHARACTERS and beyond in OPERATOR_CHARACTERS

    for found in re.finditer(re.escape(token), lowered):
        start, end = found.span()
        before, after = lowered[max(start - 1, 0) : start], lowered[end : end + 1]
        # The .net of example.net is no sign. A token that ends so is listed whole.
        first = "a" if token[0] == "." else token[0]
        if not continues(first, before) and not continues(token[-1], after):
            yield start, end
