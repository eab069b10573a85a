"""Google's `more:pagemap:TYPE-NAME:VALUE` and `sort=TYPE-NAME`, for the site's own fields."""

import re

from otsing.model.settings import Settings
from otsing.search import field_filters
from otsing.search.limits import MAX_FILTERS, BadQuery, Fault
from otsing.search.syntax import tree
from otsing.search.syntax.tree import Node

_FILTER = re.compile(r"(?<![^\s(])(-?)more:p(?:agemap)?:([^\s()]*)", re.IGNORECASE)
_BESIDE_OR = re.compile(rf"\bOR\s+\(?-?more:p|{_FILTER.pattern}\)?\s+OR\b")


def split_off(query: str, settings: Settings) -> tuple[str, list[Node]]:
    """The query without its filters, and those."""
    found = _FILTER.findall(query)
    if found and _BESIDE_OR.search(query):
        raise _bad("cannot stand beside OR; part its values by commas")
    if sum(text.count(",") + 1 for _, text in found) > MAX_FILTERS:
        raise _bad(f"may have up to {MAX_FILTERS} values")
    nodes = [(minus, _filter(text, settings)) for minus, text in found]
    rest = _FILTER.sub("", query).strip() if found else query
    return rest, [tree.Not(node) if minus else node for minus, node in nodes]


def field_of(attribute: str, settings: Settings) -> tuple[str, str] | None:
    """The field that `TYPE-NAME…` begins with, by its own name or its markup's, and the rest."""
    _, _, named = attribute.partition("-")
    spellings = (
        (spelling, name)
        for name, field in settings.fields.items()
        for spelling in (name, *(re.split("^[a-z]+:|[.]", each)[-1] for each in field.sources))
    )
    for spelling, name in sorted(spellings, key=lambda each: -len(each[0])):
        pattern = "[:_-]".join(map(re.escape, re.split("[:_-]", spelling)))
        if found := re.fullmatch(f"{pattern}(?::(.*))?", named, re.IGNORECASE):
            return name, found[1] or ""
    return None


def _filter(text: str, settings: Settings) -> Node:
    if not (field := field_of(text, settings)):
        known = ", ".join(settings.fields) or "none are set up"
        raise _bad(f"should name a field, as in more:pagemap:metatags-NAME:VALUE ({known})")
    name, values = field
    # A query cannot have a space here, so Google's callers write `_` or `*` for one.
    spellings = [y for x in values.split(",") if x for y in (x, re.sub("[_*]", " ", x))]
    choices = [x for x in dict.fromkeys(spellings) if x.strip()] or ["*"]
    return tree.any_of(*(field_filters.has_value(name, each, settings) for each in choices))


def _bad(problem: str) -> BadQuery:
    return BadQuery(Fault.BAD_PARAMETER, f"The operator more:pagemap: {problem}.")
