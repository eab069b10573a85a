"""Reading `filter=` and `sort=` for a site's own fields, and counting their values."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from otsing.index import field_values
from otsing.index.reader import Json
from otsing.model.settings import FieldType, Settings
from otsing.search.answer import FacetValue
from otsing.search.limits import BadQuery, Fault
from otsing.search.syntax import tree
from otsing.search.syntax.tree import HasField, Node

MAX_VALUES = 50  # of one field's facet

_PERIOD = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
_EXAMPLES = {"number": "10, 10.. or 10..99.5", "date": "2027-03-01, 2027..2028-06 or today.."}

Span = tuple[float, float]  # from the first, and below the second


def filters(given: Iterable[str], settings: Settings) -> dict[str, Node]:
    """By field. The values of one are alternatives."""
    by_name: defaultdict[str, list[Node]] = defaultdict(list)
    for text in given:
        name, _, value = (part.strip() for part in text.partition(":"))
        if not value:
            raise _bad("filter", "should be a field and a value, as in level:Postgraduate")
        node = has_value(name, value, settings)
        by_name[node.name].append(node)
    return {name: tree.any_of(*nodes) for name, nodes in by_name.items()}


def has_value(typed: str, value: str, settings: Settings) -> HasField:
    name, kind = _field(typed, settings, "filter")
    if value == "*":
        return HasField(name)
    if kind == "keyword":
        return HasField(name, key=field_values.key(value))
    low, dots, high = (part.strip() for part in value.partition(".."))
    span = _number if kind == "number" else _period
    with suppress(ValueError, OverflowError):
        start = span(low)[0] if low else None
        end = span(last)[1] if (last := high if dots else low) else None
        return HasField(name, start=start, end=end)
    raise _bad("filter", f"needs a {kind} or a range for {name}, such as {_EXAMPLES[kind]}")


def order(sort: str, settings: Settings) -> str:
    """The field of the index whose greatest value comes first."""
    name, kind = _field(sort.removeprefix("-"), settings, "sort")
    if kind == "keyword":
        raise _bad("sort", f"cannot go by {name}, which is no number or date")
    return field_values.sorted_by(name, descending=sort.startswith("-"))


def aggregation(name: str) -> Json:
    """More than are shown, since the spellings of one value are added up."""
    return {"terms": {"field": field_values.keywords_of(name), "size": 2 * MAX_VALUES}}


def facet(counts: Mapping[str, int]) -> list[FacetValue]:
    """From the counts of keywords. A value is named by its commonest spelling."""
    totals, spellings = Counter[str](), dict[str, str]()
    for stored, count in sorted(counts.items(), key=_commonest):
        key, spelt = field_values.split(stored)
        totals[spellings.setdefault(key, spelt)] += count
    largest = sorted(totals.items(), key=_commonest)[:MAX_VALUES]
    return [FacetValue(value=value, count=count) for value, count in largest]


def _commonest(counted: tuple[str, int]) -> tuple[int, str]:
    return -counted[1], counted[0]


def _field(typed: str, settings: Settings, parameter: str) -> tuple[str, FieldType]:
    for name, field in settings.fields.items():
        if name.lower() == typed.lower():
            return name, field.type
    if parameter == "sort":
        sortable = [name for name, field in settings.fields.items() if field.type != "keyword"]
        raise _bad("sort", f"should be one of {', '.join(['relevance', 'date', *sortable])}")
    if typed.lower() == "type":
        return field_values.SCHEMA_TYPE, "keyword"
    known = dict.fromkeys([*settings.fields, "type"])
    raise _bad("filter", f"should begin with a field ({', '.join(known)})")


def _number(text: str) -> Span:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number, math.nextafter(number, math.inf)


def _period(text: str) -> Span:
    """A year, a month or a day."""
    found = _PERIOD.fullmatch(str(datetime.now(UTC).date()) if text.lower() == "today" else text)
    if not found:
        raise ValueError(text)
    first = date(*(int(part or 1) for part in found.groups()))
    if found[3]:
        after = first + timedelta(1)
    else:
        after = (first + timedelta(31 if found[2] else 366)).replace(day=1)
    start, end = (field_values.seconds(datetime.combine(day, time())) for day in (first, after))
    return start, end


def _bad(parameter: str, problem: str) -> BadQuery:
    return BadQuery(Fault.BAD_PARAMETER, f"The parameter {parameter} {problem}.")
