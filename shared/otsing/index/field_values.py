"""How the index keeps the values of a site's own fields. It does not know their definitions.

Every value is a keyword, to filter and count by. Numbers and dates are also numbers, for ranges
and for sorting. OpenSearch maps each name when it first sees it.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from otsing.index import fields
from otsing.model.document import Content, FieldValue

SCHEMA_TYPE = "_type"  # the name for `Content.type`, which no field of the settings can have
NO_VALUE = -1e300  # what a page without a value is sorted by

_BETWEEN = "\t"  # a keyword's key and its spelling
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?=$|T)")


def keywords_of(name: str) -> str:
    return f"{fields.KEYWORDS}.{name}"


def numbers_of(name: str) -> str:
    return f"{fields.NUMBERS}.{name}"


def sorted_by(name: str, *, descending: bool) -> str:
    """The field to sort by, always with the greatest first, as results are by their dates."""
    return numbers_of(name) if descending else f"{fields.NEGATED}.{name}"


def plain(value: FieldValue) -> int | float | str:
    """A whole number without its `.0`."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def spelling(value: FieldValue) -> str:
    """As a facet names it. A date is counted by its day."""
    text = " ".join(str(plain(value)).split())
    return day[0] if (day := _DAY.match(text)) else text


def key(value: FieldValue) -> str:
    """What every spelling of a value begins with in the index."""
    return unicodedata.normalize("NFC", spelling(value)).casefold() + _BETWEEN


def keyword(value: FieldValue) -> str:
    return key(value) + spelling(value)


def split(stored: str) -> tuple[str, str]:
    """A keyword's key and its spelling."""
    folded, _, spelt = stored.partition(_BETWEEN)
    return folded, spelt


def seconds(moment: datetime) -> float:
    """By the page's own clock, so that an event is on the day that the page gives."""
    return moment.replace(tzinfo=UTC).timestamp()


def texts(content: Content) -> list[str]:
    """The values whose words are searched."""
    values = (value for _, values in content.fields for value in values)
    return [value for value in values if isinstance(value, str) and not _DAY.match(value)]


def source(content: Content) -> dict[str, Any]:
    found: dict[str, Any] = {}
    if content.type:
        found[keywords_of(SCHEMA_TYPE)] = keyword(content.type)
    for name, values in content.fields:
        found[keywords_of(name)] = list({key(x): keyword(x) for x in values}.values())
        if numbers := [number for value in values for number in _as_number(value)]:
            found[numbers_of(name)] = numbers
            found[sorted_by(name, descending=False)] = [-number for number in numbers]
    return found


def _as_number(value: FieldValue) -> Iterator[float]:
    if not isinstance(value, str):
        yield value
    elif _DAY.match(value):
        with suppress(ValueError):  # a keyword that only looks like a date
            yield seconds(datetime.fromisoformat(value))
