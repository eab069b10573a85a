"""From Google's parameters to a search."""

import re
from calendar import monthrange
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from otsing.model.settings import Settings
from otsing.search.curation import section_named
from otsing.search.limits import MAX_CHARACTERS, BadQuery, Fault
from otsing.search.request import Request, Sort, read
from otsing.search.syntax import builder, filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed
from otsing.search.syntax.tree import Node
from otsing.web.customsearch import pagemap

MAX_NUM = 10
DEPTH = 100  # results that can be turned to, as at Google

# To ignore one of these would give results that the caller has ruled out.
_UNSUPPORTED = {
    "searchType": "image search",
    "imgColorType": "image search",
    "imgDominantColor": "image search",
    "imgSize": "image search",
    "imgType": "image search",
    "cr": "search by country",
    "rights": "search by licence",
    "linkSite": "search by a page's links",
    "relatedSite": "search for related sites",
    "lowRange": "search for a range of numbers",
    "highRange": "search for a range of numbers",
    "callback": "JSONP",
}
_AGE = re.compile(r"([dwmy])\[?([0-9]{0,6})\]?")
_NEWEST_FIRST = re.compile(r"date(:d(:[hs])?)?")
_DATE_RANGE = re.compile(r"date:r:([0-9]{8})?:([0-9]{8})?")
_DIRECTIONS = {"": "-", "d": "-", "d:h": "-", "a": "", "a:h": ""}  # of a sort by a field
_LANGUAGE = re.compile(r"([a-z]{2,3})([-_][\w-]+)?")
_GOOGLES_CODES = {"iw": "he"}
_MOST_VALUES = 20  # of one parameter


@dataclass(frozen=True)
class Call:
    """A request, and the stretch of its results that is wanted."""

    request: Request
    start: int  # from 1
    num: int

    @property
    def skipped(self) -> int:
        """The results of the request's page that come before `start`."""
        return (self.start - 1) % self.request.size


def read_call(parameters: Mapping[str, str], settings: Settings, today: date) -> Call:
    """Empty and unknown parameters are ignored, as are the enums' values for "undefined"."""
    given = {
        name: value.strip()
        for name, value in parameters.items()
        if value.strip() not in ("", f"{name}Undefined")
    }
    for name in _UNSUPPORTED:
        if name in given:
            raise invalid(name, f"is not supported: there is no {_UNSUPPORTED[name]} here")
    num = _number(given, "num", MAX_NUM, range(1, MAX_NUM + 1))
    start = _number(given, "start", 1, range(DEPTH + 2 - num)) or 1  # some callers count from 0
    sort, in_range = _sort(given.get("sort", ""), settings)
    by_field: list[Node] = []
    for name in filter(given.__contains__, ("q", "hq")):
        given[name], found = pagemap.split_off(given[name], settings)
        by_field += found
    required = [*_words(given), *_filters(given, today), *in_range]

    # A `start` that begins no page of `num` results is cut from one longer first page.
    pages_before, offset = divmod(start - 1, num)
    options = {
        "q": given.get("q") or " ".join(map(as_typed, required)),
        "page": "1" if offset else str(pages_before + 1),
        "size": str(start - 1 + num if offset else num),
        "sort": sort,
        "section": section_named(given.get("cx", ""), settings) or "",
        "prefer_language": _language(given.get("hl", "")),
    }
    if not (options["q"] or by_field):
        raise invalid("q", "is missing")
    if _choice(given, "filter", "1", "0") == "0":
        options |= {"duplicates": "true", "per_site": "0"}
    if "siteSearch" in given and _choice(given, "siteSearchFilter", "i", "e") == "i":
        options["per_site"] = "0"  # as for `site:` in a query
    if by_field:
        options["per_site"] = "0"  # as for `filter` in Otsing's own API
    return Call(read(options, settings, auto=True).requiring(*required, *by_field), start, num)


def invalid(name: str, problem: str) -> BadQuery:
    return BadQuery(Fault.BAD_PARAMETER, f"The parameter {name} {problem}.")


def _number(given: Mapping[str, str], name: str, default: int, allowed: range) -> int:
    text = given.get(name, str(default))
    if not (re.fullmatch("[0-9]{1,9}", text) and int(text) in allowed):
        raise invalid(name, f"should be a number from 1 to {allowed[-1]}")
    return int(text)


def _choice(given: Mapping[str, str], name: str, default: str, other: str) -> str:
    if (value := given.get(name, default).lower()) not in (default, other):
        raise invalid(name, f"should be {default} or {other}")
    return value


def _language(code: str) -> str:
    found = _LANGUAGE.fullmatch(code.lower())
    return _GOOGLES_CODES.get(found[1], found[1]) if found else ""


def _sort(expression: str, settings: Settings) -> tuple[str, list[Node]]:
    """The order, and the filters of a range such as `date:r:20260101:20260131`."""
    sort, bounds = Sort.RELEVANCE.value, list[Node]()
    for part in filter(None, expression.lower().split(",", 2)):
        try:
            if _NEWEST_FIRST.fullmatch(part):
                sort = Sort.DATE
            elif found := _DATE_RANGE.fullmatch(part):
                first, last = (date.fromisoformat(day) if day else None for day in found.groups())
                bounds += [tree.PublishedAfter(first)] if first else []
                bounds += [tree.PublishedBefore(last + timedelta(1))] if last else []
            elif (field := pagemap.field_of(part, settings)) and field[1] in _DIRECTIONS:
                sort = _DIRECTIONS[field[1]] + field[0]
            else:
                raise ValueError(part)
        except (ValueError, OverflowError):
            forms = "date, date:r:YYYYMMDD:YYYYMMDD, or a field as in metatags-fee:a"
            raise invalid("sort", f"should be {forms}") from None
    return sort, bounds


def _words(given: Mapping[str, str]) -> Iterator[Node]:
    """These are the boxes of the advanced form, which Google's own form has too."""
    boxes = {"hq": "rest", "exactTerms": "phrase", "orTerms": "any", "excludeTerms": "none"}
    for name, box in boxes.items():
        if len(text := given.get(name, "")) > MAX_CHARACTERS:
            raise invalid(name, f"is over {MAX_CHARACTERS:,} characters long")
        try:
            if query := builder.build({box: text.replace("|", " ") if box == "any" else text}):
                yield parse(query)
        except BadQuery as error:
            raise invalid(name, f"cannot be read. {str(error).rstrip('.')}") from None


def _filters(given: Mapping[str, str], today: date) -> Iterator[Node]:
    if sites := _any_of(given, "siteSearch", "site"):
        yield tree.Not(sites) if _choice(given, "siteSearchFilter", "i", "e") == "e" else sites
    if kinds := _any_of(given, "fileType", "filetype"):
        yield kinds
    if "lr" in given:
        yield _languages(given["lr"])
    if "dateRestrict" in given:
        yield tree.PublishedAfter(_first_day(given["dateRestrict"], today))


def _any_of(given: Mapping[str, str], name: str, operator: str) -> Node | None:
    # In `example.ee/docs/*` the star says what a path means anyway.
    values = [each.rstrip("*") for each in re.split(r"[\s,|]+", given.get(name, "")) if each]
    with suppress(BadQuery):
        if len(values) <= _MOST_VALUES:
            return tree.any_of(*map(filters.READERS[operator], values)) if values else None
    example = "example.ee/docs" if operator == "site" else "pdf"
    raise invalid(name, f"should have up to {_MOST_VALUES} values such as {example}")


def _languages(expression: str) -> Node:
    """`lang_et`, `lang_et|lang_en`, or all but those, as in `-lang_en` and `-(lang_a|lang_b)`."""
    names = expression.removeprefix("-").strip("()").split("|")
    codes = [_language(name.strip().removeprefix("lang_")) for name in names]
    if not all(codes) or len(codes) > _MOST_VALUES:
        raise invalid("lr", "should be languages such as lang_et or lang_et|lang_en")
    wanted = tree.any_of(*map(tree.InLanguage, codes))
    return tree.Not(wanted) if expression.startswith("-") else wanted


def _first_day(age: str, today: date) -> date:
    if not (found := _AGE.fullmatch(age.lower())):
        raise invalid("dateRestrict", "should be days, weeks, months or years, as in d7 or y1")
    unit, count = found[1], int(found[2] or 1)
    if unit in "dw":
        return date.fromordinal(max(today.toordinal() - count * (7 if unit == "w" else 1), 1))
    months = today.year * 12 + today.month - 1 - count * (12 if unit == "y" else 1)
    year, month = divmod(max(months, 12), 12)
    return date(year, month + 1, min(today.day, monthrange(year, month + 1)[1]))
