"""Alphabetical order, as each language has it, with numbers by their value.

ICU knows every language's order, but is 40 MB that the search function would load for one page.
The tests hold these rules to it.
"""

import re
import unicodedata
from functools import cache

from otsing.analysis import accents

# Where a language departs from the Latin order with its accents ignored. In each group, what
# follows the first letter sorts after it as letters of their own, and `=` joins spellings of one.
_NORDIC = "z æ=ä ø=ö å=aa, y=ü"
_TAILORINGS = {
    "cs": "c č, h ch, r ř, s š, z ž",
    "da": _NORDIC,
    "es": "n ñ",
    "et": "s š z ž, w õ ä ö ü",
    "fi": "z å ä=æ ö=ø, y=ü",
    "hr": "c č ć, d dž đ, l lj, n nj, s š, z ž",
    "lt": "c č, i=y, s š, z ž",
    "lv": "c č, g ģ, i y, k ķ, l ļ, n ņ, s š, z ž",
    "nb": _NORDIC,
    "no": _NORDIC,
    "pl": "a ą, c ć, e ę, l ł, n ń, o ó, s ś, z ź ż",
    "ro": "a ă â, i î, s ș=ş, t ț=ţ",
    "sk": "a ä, c č, h ch, o ô, r ř, s š, z ž",
    "sl": "c č ć, d đ, s š, z ž",
    "sv": "z å ä=æ ö=ø, y=ü",
    "tr": "c ç, g ğ, h ı, o ö, s ş, u ü",
}
_CYRILLIC = "г ґ, е є, и і ї й"  # in every language that has these letters
_NUMBER = re.compile("0*([0-9]+)")
_LAST = "\U0010ffff"


def sort_key(text: str, language: str | None) -> tuple[str, str]:
    """Letter case, and accents that make no letter of their own, only settle ties."""
    own = unicodedata.normalize("NFKC", text).replace("İ", "i")
    own = (own.replace("I", "ı") if language == "tr" else own).casefold()
    letter, spellings = _own_letters(language if language in _TAILORINGS else None)
    own = letter.sub(lambda found: spellings[found[0]], _NUMBER.sub(_by_value, own))
    return accents.plain(own), text


def _by_value(number: re.Match[str]) -> str:
    """A number with more digits is the greater."""
    return f"{len(number[1]):04}{number[1]}"


@cache
def _own_letters(language: str | None) -> tuple[re.Pattern[str], dict[str, str]]:
    """Each is spelt so that it sorts after every word that begins with the letter before it."""
    rules = f"{_TAILORINGS[language]}, {_CYRILLIC}" if language else _CYRILLIC
    spellings = {
        spelling: f"{group[0]}{_LAST}{place}" if place else group[0]
        for group in rules.split(", ")
        for place, letter in enumerate(group.split())
        for spelling in letter.split("=")
    }
    return re.compile("|".join(sorted(spellings, key=len, reverse=True))), spellings
