"""The error model of spelling correction: how likely it is that one word is typed for another.

A cost is -ln P(typed | meant), where typing the word rightly costs 0. So the costs of several
errors add up, and an error that costs 1 more is e times rarer.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import permutations

from otsing.analysis import accents

_NO_ACCENTS = 0.5  # once for a word: who leaves one accent off leaves them all off
_EACH_ACCENT = 0.2
_SPELLING_VARIANT = 2.5
_WRONG_ACCENT = 3.5
_UNDOUBLED = 3.5  # also of two letters, as in "rember" and "partion"
_DOUBLED = 4.5
_TRANSPOSED = 4.5
_OMITTED = 5.0
_WRONG_SPACE = 5.0
_WRONG_LAYOUT = 5.0
_SOUNDS_ALIKE = 6.0
_NEXT_KEY = 6.5
_EXTRA_NEXT_KEY = 7.0
_ANY_OTHER = 9.0
_FIRST_LETTER = 1.0  # added: people seldom get the start of a word wrong

# Each layout's rows of letters, from the top. A row lies about half a key right of the one above.
_QWERTY, _RUSSIAN = "qwertyuiop asdfghjkl zxcvbnm", "йцукенгшщзхъ фывапролджэ ячсмитьбю"
_LAYOUTS = (
    "qwertyuiopüõ asdfghjklöä zxcvbnm",
    "qwertzuiopü asdfghjklöä yxcvbnm",
    "azertyuiop qsdfghjklm wxcvbn",
    _RUSSIAN,
)
_SAME_KEY = {
    latin: cyrillic
    for rows in zip(_QWERTY.split(), _RUSSIAN.split(), strict=True)
    for latin, cyrillic in zip(*rows, strict=False)
}
_OTHER_LAYOUT = str.maketrans(_SAME_KEY | {b: a for a, b in _SAME_KEY.items()})

# Any letter of a group is written for any other by ear.
_SOUND_GROUPS = "aeiouy ckq csz gj gk bp dt fvw mn ij аоя еиэя иый зс дт бп вф гк жшщ ьъ ηιυ οω"
# Spellings of one sound that differ by country, or by what the keyboard has.
_VARIANTS = "is/iz ys/yz our/or ae/ä oe/ö ue/ü aa/å ae/æ oe/œ oe/ø sh/š zh/ž ph/f"
_LONGEST_VARIANT = 3
_KANA_OFTEN_OMITTED = "ーッン"
_SMALL_KANA = dict(zip("アイウエオツヤユヨ", "ァィゥェォッャュョ", strict=True))


def cost(typed: str, meant: str) -> float:
    """Of the likeliest errors that turn `meant` into `typed`. Both are folded words."""
    if typed == meant:
        return 0
    if typed == in_other_layout(meant):
        return _WRONG_LAYOUT
    bare = unaccented(typed)
    once = _NO_ACCENTS if typed == bare and meant != unaccented(meant) else 0
    first = _FIRST_LETTER if bare[0] != unaccented(meant)[0] else 0
    # What the two share at either end costs nothing, and is only kept as far as rules look.
    start = max(0, _shared_start(typed, meant) - _LONGEST_VARIANT)
    typed, meant = typed[start:], meant[start:]
    end = max(0, _shared_start(typed[::-1], meant[::-1]) - 2 * _LONGEST_VARIANT)
    return once + first + _distance(typed[: len(typed) - end], meant[: len(meant) - end])


def unaccented(word: str) -> str:
    return word if word.isascii() else "".join(map(_base_letter, word))


def differ_in_accents(typed: str, meant: str) -> bool:
    return re.fullmatch(accent_pattern(typed), meant) is not None


def in_other_layout(word: str) -> str:
    """What the same keys give with the keyboard switched between Latin and Cyrillic."""
    return word.translate(_OTHER_LAYOUT)


def accent_pattern(word: str) -> str:
    """A regular expression for the word with any accents, also those spelt out as in "ue"."""

    def with_accents(plain: str) -> str:
        letters = "".join(f"[{_accented_letters().get(each, each)}]" for each in plain)
        single = [b for a, b in _variants() if a == plain and not b.isascii()]
        return f"({'|'.join([letters, *single])})"

    return "".join(map(with_accents, re.findall("[aou]e|aa|[sz]h|.", unaccented(word))))


def kana_edits(word: str) -> Iterator[str]:
    """What a katakana word may have been before one of the errors that are common in kana."""
    for at, letter in enumerate(word):
        before, after = word[:at], word[at + 1 :]
        yield before + after[:1] + letter + after[1:]
        yield from (
            before + each + after for each in _accented_letters().get(_base_letter(letter), "")
        )
        yield from (before + letter + each + after for each in _KANA_OFTEN_OMITTED)
        if before and after:  # without its first or last letter, any word is found in a longer one
            yield before + after


def _shared_start(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _distance(typed: str, meant: str) -> float:
    """The Damerau-Levenshtein distance with weighted edits, of which some take several letters."""
    omitted = [_omission(meant, at) for at in range(len(meant))]
    added = [_insertion(typed, at) for at in range(len(typed))]
    variants = [(a, b) for a, b in _variants() if a in typed and b in meant]
    table = [[math.inf] * (len(meant) + 1) for _ in range(len(typed) + 1)]
    for i, row in enumerate(table):
        for j in range(len(row)):
            ways = [] if i or j else [0.0]
            if i:
                ways.append(table[i - 1][j] + added[i - 1])
            if j:
                ways.append(row[j - 1] + omitted[j - 1])
            if i and j:
                ways.append(table[i - 1][j - 1] + _substitution(typed[i - 1], meant[j - 1]))
            if i > 1 and j > 1 and typed[i - 2] == meant[j - 1] and typed[i - 1] == meant[j - 2]:
                ways.append(table[i - 2][j - 2] + _TRANSPOSED)
            if j > 3 and meant[j - 4 : j - 2] == meant[j - 2 : j]:
                ways.append(row[j - 2] + _UNDOUBLED)
            for a, b in variants:
                if typed.endswith(a, 0, i) and meant.endswith(b, 0, j):
                    ways.append(table[i - len(a)][j - len(b)] + _SPELLING_VARIANT)
            row[j] = min(ways)
    return table[-1][-1]


def _omission(meant: str, at: int) -> float:
    if meant[at] == " ":
        return _WRONG_SPACE
    return _UNDOUBLED if at and meant[at - 1] == meant[at] else _OMITTED


def _insertion(typed: str, at: int) -> float:
    letter, beside = typed[at], typed[max(0, at - 1) : at] + typed[at + 1 : at + 2]
    if letter == " ":
        return _WRONG_SPACE
    if letter in beside:
        return _DOUBLED
    if letter in "eh":  # often silent
        return _SOUNDS_ALIKE
    return _EXTRA_NEXT_KEY if any((letter, each) in _next_keys() for each in beside) else _ANY_OTHER


@lru_cache(maxsize=10_000)
def _substitution(typed: str, meant: str) -> float:
    if typed == meant:
        return 0
    bases = _base_letter(typed), _base_letter(meant)
    if bases[0] == bases[1]:
        return _EACH_ACCENT if typed == bases[0] and typed.isascii() else _WRONG_ACCENT
    if any(set(bases) <= set(group) for group in _SOUND_GROUPS.split()):
        return _SOUNDS_ALIKE
    return _NEXT_KEY if (typed, meant) in _next_keys() else _ANY_OTHER


@lru_cache(maxsize=10_000)
def _base_letter(letter: str) -> str:
    """As `accents.plain`, but one letter for one, and for й and kana too."""
    plain = accents.plain(letter)
    base, *marks = list(unicodedata.normalize("NFD", plain if len(plain) == 1 else letter))
    large = next((large for large, small in _SMALL_KANA.items() if small == base), base)
    return large if all(map(unicodedata.combining, marks)) else letter


@cache
def _accented_letters() -> dict[str, str]:
    """For each plain letter that takes accents: itself and its lower-case accented forms."""
    found: defaultdict[str, str] = defaultdict(str)
    # Latin, Greek and Cyrillic; the further Latin letters of Vietnamese; katakana.
    for code in (*range(0xE0, 0x500), *range(0x1EA0, 0x1F00), *range(0x30A1, 0x30FB)):
        letter = chr(code)
        if letter.isalpha() and letter == letter.casefold() != _base_letter(letter):
            found[_base_letter(letter)] += letter
    return {base: base + accented for base, accented in found.items()}


@cache
def _next_keys() -> frozenset[tuple[str, str]]:
    pairs = set()
    for layout in _LAYOUTS:
        rows = layout.split()
        keys = [(key, x + y / 2, y) for y, row in enumerate(rows) for x, key in enumerate(row)]
        for (a, ax, ay), (b, bx, by) in permutations(keys, 2):
            if abs(ax - bx) <= 1 and abs(ay - by) <= 1:
                pairs.add((a, b))
    return frozenset(pairs)


@cache
def _variants() -> list[tuple[str, ...]]:
    return [pair for each in _VARIANTS.split() for pair in permutations(each.split("/"))]
