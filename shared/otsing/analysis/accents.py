"""Letters without their accents. Everything here takes text in lower case."""

import re
import unicodedata
from functools import cache

from otsing.analysis.memo import Memo

ESTONIAN_VOWELS = "õäöü"  # letters of their own: sõda is not soda

# Letters that Unicode does not compose from a plain letter and a mark.
_UNCOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
)
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
# Of Latin and Greek, and of ё. In other scripts a mark makes another letter, as in й and が.
_ACCENT = re.compile("(?<=[a-zæøα-ωе])[\u0300-\u036f]+")


def plain(text: str, keep: str = "") -> str:
    """Composed text without accents, but for the letters in `keep`. æ, œ and þ become two."""
    return text if text.isascii() else text.translate(_plain_letters(keep))


def with_digraphs(word: str) -> str:
    return word.translate(_DIGRAPHS)


def plain_spellings(word: str, keep: str = "") -> list[str]:
    """How else a word is typed where its accents are left off: müller as muller and mueller."""
    if (bare := plain(word, keep)) == word:
        return []
    spelt_out = bare if keep else plain(with_digraphs(word))
    return [bare] if spelt_out == bare else [bare, spelt_out]


@cache
def _plain_letters(keep: str) -> Memo[int, str]:
    """A table for `str.translate`, which is filled as letters are met."""

    def plain_letter(code: int) -> str:
        letter = chr(code)
        if letter in keep:
            return letter
        bare = _ACCENT.sub("", decomposed := unicodedata.normalize("NFD", letter))
        return (letter if bare == decomposed else bare).translate(_UNCOMPOSED)

    return Memo(plain_letter, 10_000)
