"""How a query's matches divide by section, site, language, file type and its own fields.

Each count is the total of the query with that value as its facet's only filter. Nothing is scored
or fetched, so OpenSearch answers from its request cache when the visitor turns a page.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, Protocol

from otsing.index import display, field_values, fields, names
from otsing.index.reader import Json
from otsing.index.view import IndexView
from otsing.model.settings import Settings
from otsing.search import curation, field_filters
from otsing.search.answer import Facets, FacetValue
from otsing.search.criteria import Criteria
from otsing.search.hits import Hit, hits_in, reading
from otsing.search.limits import DEPTH, BadQuery
from otsing.search.ranking.matching import filtering, has_address
from otsing.search.steps import Steps, ask
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed
from otsing.search.syntax.tree import Node

MAX_VALUES = 10  # of sites and of languages
MAX_AGGREGATED = 50_000  # matches in one shard, under `match=auto`

_FILTERS: Mapping[str, tuple[type, ...]] = {
    "site": (tree.Site, tree.ExactHost),
    "language": (tree.InLanguage,),
    "filetype": (tree.FileType,),
}
_OPERATORS = {"site": "site", "language": "lang", "filetype": "filetype"}
_AGGREGATIONS: Mapping[str, Json] = {
    "site": {
        "site": {"terms": {"field": fields.SITE, "size": 3 * MAX_VALUES}},
        "domain": {"terms": {"field": fields.DOMAINS, "size": 10 * MAX_VALUES}},
    },
    "language": {"language": {"terms": {"field": fields.LANGUAGE, "size": 3 * MAX_VALUES}}},
    "filetype": {"filetype": {"terms": {"field": fields.FILETYPE, "size": 3 * MAX_VALUES}}},
}


class _Narrowing(Protocol):
    settings: Settings

    def narrowed(
        self, criteria: Criteria, *, by_section: bool = True, but_field: str = ""
    ) -> Criteria: ...


class Counts:
    def __init__(self, sections: Mapping[str, Node], own_fields: Collection[str]) -> None:
        self.sections, self.own_fields = sections, own_fields
        self.by_name: defaultdict[str, Counter[str]] = defaultdict(Counter)  # of an aggregation

    def add_buckets(self, answer: Json) -> None:
        for name, aggregation in answer.get("aggregations", {}).items():  # none without an index
            buckets = aggregation["buckets"]
            if isinstance(buckets, list):  # `terms` gives a list, and `filters` an object
                buckets = {bucket["key"]: bucket for bucket in buckets}
            self.by_name[name].update({key: each["doc_count"] for key, each in buckets.items()})

    def add_hit(self, hit: Hit, aggregations: Collection[str] | None = None) -> None:
        """One that is no matching page: a catalogue entry alone, or a pin."""
        details = display.unpack(hit.display).details if hit.display else display.Details()
        values: dict[str, Iterable[str]] = {
            "site": [hit.summary.site],
            "domain": names.domains(hit.url),
            "language": [hit.summary.language] if hit.summary.language else [],
            "filetype": [details.filetype],
            "section": [name for name, node in self.sections.items() if has_address(node, hit.url)],
        }
        for name in self.own_fields:
            own = (details.fields or {}).get(name, ())
            keywords = {field_values.key(each): field_values.keyword(each) for each in own}
            values[field_values.keywords_of(name)] = keywords.values()
        for name in aggregations or values:
            self.by_name[name].update(filter(None, values[name]))


def count(view: IndexView, criteria: Criteria, plan: _Narrowing, *, exact: bool) -> Steps[Counts]:
    """The facets whose own filter the query lacks share one search."""
    sections = {x: curation.section_filter(x, plan.settings) for x in plan.settings.sections}
    wanted: defaultdict[Criteria, Json] = defaultdict(dict)
    for facet, aggregations in _AGGREGATIONS.items():
        node = _without(criteria.node, facet)
        wanted[plan.narrowed(replace(criteria, node=node))] |= aggregations
    if sections:
        by_section = {"filters": {"filters": {x: filtering(node) for x, node in sections.items()}}}
        wanted[plan.narrowed(criteria, by_section=False)]["section"] = by_section
    for name in plan.settings.fields:
        counted = {field_values.keywords_of(name): field_filters.aggregation(name)}
        wanted[plan.narrowed(criteria, but_field=name)] |= counted
    searches = {}
    for each, aggregations in wanted.items():
        body = {"query": {"bool": {"filter": each.clause}}, "track_total_hits": False}
        counting = {
            "size": 0,
            "aggs": aggregations,
            "terminate_after": 0 if exact else MAX_AGGREGATED,
        }
        searches[each, view.pages] = (view.pages, body | counting)
        if view.has_entries_alone:
            listing = {"size": DEPTH} | reading(displays=False)
            searches[each, view.catalogue] = (view.catalogue, body | listing)
    counts = Counts(sections, plan.settings.fields)
    for (each, _), answer in (yield from ask(searches)).items():
        counts.add_buckets(answer)
        for hit in hits_in(answer):
            if not view.has_page_for(hit.url):
                counts.add_hit(hit, wanted[each])
    return counts


def of(counts: Counts, others: Iterable[Hit], query: str) -> Facets:
    """`others` count in the total although they do not match."""
    for hit in others:
        counts.add_hit(hit)
    found = counts.by_name | {"site": _sites(counts.by_name["site"], counts.by_name["domain"])}
    sections = _largest(found["section"], len(counts.sections))
    return Facets(
        section=[FacetValue(value=value, count=number) for value, number in sections],
        fields={
            name: field_filters.facet(counts.by_name[field_values.keywords_of(name)])
            for name in counts.own_fields
        },
        **{facet: _values(facet, found[facet], query) for facet in _FILTERS},
    )


class Filter(NamedTuple):
    node: tree.Filter
    typed: str


@lru_cache(maxsize=4096)  # each result asks for its own site's
def filter_for(facet: str, value: str) -> Filter | None:
    """None for a value that its operator cannot express."""
    try:
        node = filters.READERS[_OPERATORS[facet]](value)
    except BadQuery:
        return None
    return Filter(node, as_typed(node))


def narrowing(query: str, *, instead_of: str | None = None) -> Callable[[str], str]:
    """Adds a filter to the query, in place of any that it has for the facet `instead_of`.

    The visitor's own words are kept, unless their end would swallow it, as an open quote does.
    """
    start = query.strip()
    if start and not (start.replace(" ", "").isalnum() and start.islower()):
        node, probe = parse(query), tree.InLanguage("en")
        rest = _without(node, instead_of) if instead_of else node
        try:
            is_closed = parse(f"{start} {as_typed(probe)}") == tree.all_of(node, probe)
        except BadQuery:
            is_closed = False
        if rest != node or not is_closed:
            start = as_typed(tree.all_of(rest, probe)).removesuffix(as_typed(probe)).strip()
    return lambda typed: f"{start} {typed}".lstrip()


def _sites(by_site: Counter[str], by_domain: Counter[str]) -> Counter[str]:
    """As `site:` counts them: with their subdomains, unless www names the one beside the others."""
    found: Counter[str] = Counter()
    for site, own in by_site.items():
        whole, www = max(by_domain[site], own), by_domain[f"www.{site}"]
        if whole > own and www:
            found[f"www.{site}"] = www
        if whole == own or www < own:
            found[site] = whole
    return found


def _values(facet: str, counts: Counter[str], query: str) -> list[FacetValue]:
    narrowed = narrowing(query, instead_of=facet)
    return [
        FacetValue(value=value, count=number, query=narrowed(only.typed))
        for value, number in _largest(counts, MAX_VALUES if facet != "filetype" else len(counts))
        if (only := filter_for(facet, value))
    ]


def _largest(counts: Counter[str], most: int) -> list[tuple[str, int]]:
    return sorted((+counts).items(), key=lambda each: (-each[1], each[0]))[:most]


def _without(node: Node, facet: str) -> Node:
    """The query without the filters that choose among a facet's values."""

    def chooses(part: Node) -> bool:
        choices = part.parts if isinstance(part, tree.Or) else (part,)
        return all(isinstance(each, _FILTERS[facet]) for each in choices)

    return tree.all_of(*(part for part in tree.conjuncts(node) if not chooses(part)))
