"""A site's own fields on the results page: their filters, orders and values."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from otsing.model.settings import FieldType
from otsing.search.answer import Answer, FacetValue
from otsing.web.request import HttpRequest

RANGE_PARAMETERS = ("range", "from", "to")  # of the form that narrows by a number or a date


class Filter(NamedTuple):
    name: str
    value: str

    def __str__(self) -> str:
        return f"{self.name}:{self.value}"


class ShownField(NamedTuple):
    name: str
    label: str
    type: FieldType
    values: Sequence[FacetValue]  # that the matches have
    chosen: Sequence[str]

    @property
    def bounds(self) -> tuple[str, str]:
        low, dots, high = next(iter(self.chosen), "").strip("*").partition("..")
        return low.strip(), (high if dots else low).strip()


def in_force(request: HttpRequest) -> list[Filter]:
    """With each field's name spelt as in the settings."""
    names = {name.lower(): name for name in request.settings.fields}
    typed = (line.partition(":") for line in request.text("filter").split("\n") if line.strip())
    return [Filter(names.get(x.strip().lower(), x.strip()), value.strip()) for x, _, value in typed]


def joined(filters: Sequence[Filter]) -> str:
    """As the parameter `filter`."""
    return "\n".join(map(str, filters))


def choosing(filters: Sequence[Filter], name: str, value: str) -> str:
    """The parameter `filter` with this value, or none, in place of the field's own."""
    others = [each for each in filters if each.name != name]
    return joined([*others, Filter(name, value)] if value else others)


def shown(request: HttpRequest, answer: Answer) -> Iterator[ShownField]:
    filters, counted = in_force(request), answer.facets.fields if answer.facets else {}
    for name, field in request.settings.fields.items():
        chosen = [each.value for each in filters if each.name == name]
        yield ShownField(name, field.label or name, field.type, counted.get(name, ()), chosen)


def with_range(request: HttpRequest) -> str:
    """The link to what a range's form asks for. Without scripts it can make no `filter`."""
    name, low, high = map(request.text, RANGE_PARAMETERS)
    narrowed = choosing(in_force(request), name, f"{low}..{high}" if low or high else "")
    return request.link_here(filter=narrowed, page=None, **dict.fromkeys(RANGE_PARAMETERS))
