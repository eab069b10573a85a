"""How a query's matches divide by section, site, language and file type.

Each count is the total of the query narrowed to that value. Nothing is scored or fetched, so
OpenSearch answers from its request cache when the visitor turns a page or changes the order.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from otsing.index import fields
from otsing.index.index import Json, PageIndex
from otsing.model import urls
from otsing.model.document import FILETYPES
from otsing.model.settings import Settings
from otsing.search import curation
from otsing.search.answer import Facets, FacetValue
from otsing.search.limits import MAX_COUNTED, BadQuery
from otsing.search.ranking.clauses import Clause, either
from otsing.search.ranking.matching import filtering
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed

MAX_VALUES = 10  # of sites and of languages
MAX_AGGREGATED = 100_000  # matches in one shard
_USUAL = "html"  # the file type of most pages
_BUCKETS = 50  # read from each index, so that the sums over both find the right MAX_VALUES

_Searches = Sequence[tuple[str, Clause]]  # the name of an index, and the query for it
_Counts = defaultdict[str, Counter[str]]  # by facet and value


def count(
    index: PageIndex,
    query: Clause,
    settings: Settings,
    entries: Collection[str] = (),
    *,
    exact: bool = True,
) -> Facets:
    """`query` matches without scoring. `entries` are the URLs that only the catalogue has.

    Unless `exact`, the work does not grow beyond MAX_AGGREGATED matches: those only name the
    values, and each value is then counted up to MAX_COUNTED, as the narrowed search's total is.
    """
    searches = [(index.pages, query)]
    if entries:
        searches.append((index.catalogue, {"ids": {"values": [*map(urls.page_id, entries)]}}))
    sections = {name: curation.section_filter(name, settings) for name in settings.sections}
    in_sections = {name: filtering(node) for name, node in sections.items()}
    aggregations = {"section": _by_filters(in_sections)} if sections else {}
    aggregations["site"] = {"terms": {"field": fields.SITE, "size": _BUCKETS}}
    aggregations["language"] = {"terms": {"field": fields.LANGUAGE, "size": _BUCKETS}}
    counts, total, stopped = _aggregate(index, searches, aggregations, exact)
    sites = _commonest(counts["site"], "site")
    values: dict[str, dict[str, tree.Node]] = {
        "section": sections,
        "site": sites,
        "language": _commonest(counts["language"], "lang"),
        "filetype": {name: tree.FileType(name) for name in FILETYPES},
    }
    # A filter costs some time for each match, so these look only at the few that are special:
    # files, whose type has no doc values, and the subdomains that `site:` takes in.
    special = {
        "filetype": {x: filtering(node) for x, node in values["filetype"].items() if x != _USUAL},
        "site": {x: _without(filtering(node), fields.SITE, x) for x, node in sites.items()},
    }
    for facet, more in _count_special(index, searches, special).items():
        counts[facet] += more
    if not stopped:
        counts["filetype"][_USUAL] = total - counts["filetype"].total()
    else:
        unsure = {
            facet: {x: node for x, node in nodes.items() if counts[facet][x] < MAX_COUNTED}
            for facet, nodes in values.items()
        }
        unsure["filetype"] = {_USUAL: tree.FileType(_USUAL)}
        for facet, counted in _count_each(index, searches, unsure).items():
            counts[facet] |= counted
    return Facets(**{name: _largest_first(values[name], counts[name]) for name in values})


def _commonest(counts: Counter[str], operator: str) -> dict[str, tree.Node]:
    """The filter for each of the commonest values."""
    found: dict[str, tree.Node] = {}
    for value, _ in counts.most_common(MAX_VALUES):
        with suppress(BadQuery):  # a value that the operator cannot express
            found[value] = filters.READERS[operator](value)
    return found


def _without(clause: Clause, field: str, value: str) -> Clause:
    return {"bool": {"filter": clause, "must_not": {"term": {field: value}}}}


def _by_filters(clauses: Mapping[str, Clause]) -> Json:
    return {"filters": {"filters": clauses}}


def _aggregate(
    index: PageIndex, searches: _Searches, aggregations: Json, exact: bool
) -> tuple[_Counts, int, bool]:
    """The counts, the matches, and whether counting stopped at MAX_AGGREGATED."""
    body = {"size": 0, "track_total_hits": True, "aggs": aggregations}
    body |= {} if exact else {"terminate_after": MAX_AGGREGATED}
    answers = index.msearch(
        [(name, body | {"query": {"bool": {"filter": query}}}) for name, query in searches]
    )
    total = sum(answer["hits"]["total"]["value"] for answer in answers)
    stopped = not exact and any(answer.get("terminated_early") for answer in answers)
    return _summed(answers), total, stopped


def _count_special(
    index: PageIndex, searches: _Searches, clauses: Mapping[str, Mapping[str, Clause]]
) -> _Counts:
    asked = [
        (
            name,
            {
                "query": {"bool": {"filter": [query, either([*each.values()])]}},
                "size": 0,
                "track_total_hits": False,
                "aggs": {facet: _by_filters(each)},
            },
        )
        for facet, each in clauses.items()
        for name, query in (searches if each else ())
    ]
    return _summed(index.msearch(asked))


def _summed(answers: Iterable[Json]) -> _Counts:
    counts: _Counts = defaultdict(Counter)
    for answer in answers:
        for facet, aggregation in answer.get("aggregations", {}).items():  # none without an index
            buckets = aggregation["buckets"]
            if isinstance(buckets, list):  # `terms` gives a list, and `filters` an object
                buckets = {bucket["key"]: bucket for bucket in buckets}
            counts[facet].update({value: each["doc_count"] for value, each in buckets.items()})
    return counts


def _count_each(
    index: PageIndex, searches: _Searches, values: Mapping[str, Mapping[str, tree.Node]]
) -> _Counts:
    body = {"size": 0, "track_total_hits": MAX_COUNTED}
    asked = [
        (facet, value, name, {"bool": {"filter": [query, filtering(node)]}})
        for facet, nodes in values.items()
        for value, node in nodes.items()
        for name, query in searches
    ]
    answers = index.msearch([(name, body | {"query": query}) for _, _, name, query in asked])
    counts: _Counts = defaultdict(Counter)
    for (facet, value, _, _), answer in zip(asked, answers, strict=True):
        counts[facet][value] += answer["hits"]["total"]["value"]
    return counts


def _largest_first(values: Iterable[str], counts: Counter[str]) -> list[FacetValue]:
    ordered = sorted(values, key=lambda value: (-counts[value], value))
    return [FacetValue(value=value, count=counts[value]) for value in ordered if counts[value]]


def narrowed(query: str, only: tree.Filter) -> str:
    """The query with one more filter, in the visitor's own words unless they end sloppily."""
    if node := _if_open_ended(query):
        return as_typed(tree.all_of(node, only))
    return f"{query.strip()} {as_typed(only)}"


@lru_cache(maxsize=16)  # a page narrows one query in many ways
def _if_open_ended(query: str) -> tree.Node | None:
    """The query as parsed, if its end would swallow a filter, as an open quote or an OR does."""
    probe = tree.InLanguage("en")
    try:
        node = parse(query)
    except BadQuery:  # pasted code that only `match=auto` can read
        return None
    with suppress(BadQuery):
        if parse(f"{query.strip()} {as_typed(probe)}") == tree.all_of(node, probe):
            return None
    return node
