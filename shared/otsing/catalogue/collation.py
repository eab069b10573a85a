"""Alphabetical order, as each language has it.

ICU knows every language's order, but is 40 MB that the search function would load for one page.
"""

import unicodedata
from functools import cache

# Where a language departs from the Latin order with its accents ignored: after each letter, those
# that follow it as letters of their own.
_NORDIC = {"z": "æøå"}
_SWEDISH = {"z": "åäö"}
_TAILORINGS = {
    "cs": {"c": "č", "r": "ř", "s": "š", "z": "ž"},
    "da": _NORDIC,
    "es": {"n": "ñ"},
    "et": {"s": "šzž", "w": "õäöü"},
    "fi": _SWEDISH,
    "lt": {"c": "č", "i": "y", "s": "š", "z": "ž"},
    "lv": {"c": "č", "g": "ģ", "k": "ķ", "l": "ļ", "n": "ņ", "s": "š", "z": "ž"},
    "nb": _NORDIC,
    "no": _NORDIC,
    "pl": {"a": "ą", "c": "ć", "e": "ę", "l": "ł", "n": "ń", "o": "ó", "s": "ś", "z": "źż"},
    "sv": _SWEDISH,
    "tr": {"c": "ç", "g": "ğ", "h": "ı", "o": "ö", "s": "ş", "u": "ü"},
}
_CYRILLIC = {"г": "ґ", "е": "є", "и": "іїй"}  # in every language that has these letters
_UNDECOMPOSED = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_LAST = "\U0010ffff"


def sort_key(text: str, language: str | None) -> tuple[str, str]:
    """Letter case, and accents that make no letter of their own, only settle ties."""
    own = unicodedata.normalize("NFC", text).casefold().translate(_own_letters(language))
    decomposed = unicodedata.normalize("NFKD", own.translate(_UNDECOMPOSED))
    return "".join(each for each in decomposed if not unicodedata.combining(each)), text


@cache
def _own_letters(language: str | None) -> dict[int, str]:
    """Each is spelt so that it sorts after every word that begins with the letter before it."""
    return {
        ord(letter): f"{before}{_LAST}{place}"
        for before, letters in (_TAILORINGS.get(language or "", {}) | _CYRILLIC).items()
        for place, letter in enumerate(letters)
    }
