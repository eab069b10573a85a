"""A field's value, from the text that a site writes for it. What is ambiguous is not read."""

import math
import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime

from otsing.analysis.numbers import in_ascii
from otsing.model.document import FieldValue
from otsing.model.settings import FieldType
from otsing.parse import datelines
from otsing.parse.limits import MAX_FIELD_TEXT
from otsing.parse.text import label

_NUMBER = re.compile(r"[.,]?\d+(?:[.,'’]\d+| \d{3}(?!\d))*")
_MINUS = re.compile(r"(?<![\w.])[-−][^\w\s]?$")  # perhaps before a currency's sign
_MULTIPLIER = re.compile(
    r"(?:k|m|bn)\b| ?(?:thousand|[mb]illi|mi[lo]\b|mln|mrd|тыс|млн|[万億亿千])"
)
_CURRENCY_NAME = re.compile(r"\b(?:eur|euros?|usd|gbp|chf|sek|nok|dkk|pln|czk|kr|zł|kč|rp|руб)\b")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:(?:,\d\d)+,\d{3}|([.,'’ ])\d{3}(?:\1\d{3})*)")
_WITH_A_DECIMAL_POINT = frozenset(
    {"en", "ga", "he", "hi", "ja", "ko", "ms", "ne", "ta", "th", "zh"}
)
_WHOLE_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_RANGE_OF_DAYS = re.compile(r"(?<![\d-])\d\d?\w{0,2}\.? ?(?:[-–]|to|bis) ?\d\d?\w{0,2}\.? [^\W\d]")


def read(text: str, type: FieldType, language: str | None = None) -> FieldValue | None:
    """None if it is no such value. The page's language tells 1,250 from 1.25."""
    line = label(text, MAX_FIELD_TEXT)
    if type == "number":
        return _number(in_ascii(line).lower(), language)
    return _date(in_ascii(line)) if type == "date" else line or None


def type_of(samples: Collection[str]) -> FieldType:
    """The type that suits all of a source's values. BIO101 and 01632 are no numbers."""
    if samples and all(read(each, "date") for each in samples):
        return "date"
    is_plain = not any(re.search(r"^0\d|^\+|[^\W\d]", each.strip()) for each in samples)
    are_numbers = samples and is_plain and all(read(x, "number") is not None for x in samples)
    return "number" if are_numbers else "keyword"


def _number(text: str, language: str | None) -> float | None:
    """Of a text with one number in it, as £13,290 a year or 13 290,00 €."""
    found = list(_NUMBER.finditer(text))
    if len(found) != 1 or _MULTIPLIER.match(text, found[0].end()):
        return None
    is_money = _CURRENCY_NAME.search(text) or "Sc" in map(unicodedata.category, text)
    has_point = language is None or language in _WITH_A_DECIMAL_POINT
    digits = _plain_digits(found[0][0], is_money=bool(is_money), has_point=has_point)
    if digits is None or not math.isfinite(number := float(digits)):
        return None
    return -number if _MINUS.search(text, 0, found[0].start()) else number


def _plain_digits(written: str, *, is_money: bool, has_point: bool) -> str | None:
    if written.isdecimal():
        return written
    if _THOUSANDS.fullmatch(written):
        marks = re.findall(r"\D", written)
        # One mark before three digits may also begin a fraction, though not of money.
        if is_money or marks not in (["."], [","]) or (marks == [","] and has_point):
            return re.sub(r"\D", "", written)
        if marks == ["."] and not has_point:
            return None  # thousands by the language, and a fraction by schema.org
    whole, mark, fraction = re.split(r"(\D)(?=\d+$)", written)
    is_grouped = _THOUSANDS.fullmatch(whole) and mark not in whole
    if mark in ".," and (not whole or whole.isdecimal() or is_grouped):
        return re.sub(r"\D", "", whole) + f".{fraction}"
    return None


def _date(text: str) -> str | None:
    with suppress(ValueError, OverflowError):
        if _WHOLE_DAY.fullmatch(text):
            return date.fromisoformat(text).isoformat()
        if _WHOLE_DAY.match(text):
            return datetime.fromisoformat(text.upper()).isoformat()
    if len(set(_YEAR.findall(text))) != 1 or _RANGE_OF_DAYS.search(text):
        return None
    with suppress(ValueError, OverflowError):
        if (moment := parsedate_to_datetime(text)).tzinfo:
            return moment.isoformat()
    with suppress(ValueError):
        if found := datelines.first_in(text):
            return date(*map(int, found[0].split("-"))).isoformat()
    return None
