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
from otsing.search.ranking.clauses import Clause
from otsing.search.ranking.matching import filtering
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed

MAX_VALUES = 10  # of sites and of languages
MAX_AGGREGATED = 100_000  # matches in one shard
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
    values: dict[str, dict[str, tree.Node]] = {
        "section": {name: curation.section_filter(name, settings) for name in settings.sections},
        "filetype": {name: tree.FileType(name) for name in FILETYPES},  # it has no doc values
    }
    aggregations = {facet: _by_filters(nodes) for facet, nodes in values.items() if nodes}
    aggregations["site"] = {"terms": {"field": fields.SITE, "size": _BUCKETS}}
    aggregations["language"] = {"terms": {"field": fields.LANGUAGE, "size": _BUCKETS}}
    counts, stopped = _aggregate(index, searches, aggregations, exact)
    values["site"] = sites = _commonest(counts["site"], "site")
    values["language"] = _commonest(counts["language"], "lang")
    if stopped:
        counts = _count_each(index, searches, values)
    elif _needs_recount(sites, counts["site"]):
        among = filtering(tree.any_of(*sites.values()))
        in_sites = [(name, {"bool": {"filter": [each, among]}}) for name, each in searches]
        counts |= _aggregate(index, in_sites, {"site": _by_filters(sites)}, exact=True)[0]
    return Facets(**{name: _largest_first(values[name], counts[name]) for name in values})


def _commonest(counts: Counter[str], operator: str) -> dict[str, tree.Node]:
    """The filter for each of the commonest values."""
    found: dict[str, tree.Node] = {}
    for value, _ in counts.most_common(MAX_VALUES):
        with suppress(BadQuery):  # a value that the operator cannot express
            found[value] = filters.READERS[operator](value)
    return found


def _needs_recount(sites: Collection[str], buckets: Collection[str]) -> bool:
    """Whether a site's bucket may hold less than `site:` finds, which takes in subdomains."""
    if len(buckets) >= _BUCKETS:  # a subdomain may be among the buckets that were cut off
        return bool(sites)
    names = [f".{urls.host_name(each)}" for each in buckets]
    return any(
        sum(name.endswith(f".{urls.host_name(site)}") for name in names) > 1 for site in sites
    )


def _by_filters(nodes: Mapping[str, tree.Node]) -> Json:
    clauses = {name: filtering(node) for name, node in nodes.items()}
    return {"filters": {"filters": clauses}}


def _aggregate(
    index: PageIndex, searches: _Searches, aggregations: Json, exact: bool
) -> tuple[_Counts, bool]:
    """The counts, summed over the searches, and whether they stopped at MAX_AGGREGATED."""
    body = {"size": 0, "track_total_hits": False, "aggs": aggregations}
    body |= {} if exact else {"terminate_after": MAX_AGGREGATED}
    answers = index.msearch(
        [(name, body | {"query": {"bool": {"filter": query}}}) for name, query in searches]
    )
    counts: _Counts = defaultdict(Counter)
    for answer in answers:
        for facet, aggregation in answer.get("aggregations", {}).items():  # none without an index
            buckets = aggregation["buckets"]
            if isinstance(buckets, list):  # `terms` gives a list, and `filters` an object
                buckets = {bucket["key"]: bucket for bucket in buckets}
            counts[facet].update({value: each["doc_count"] for value, each in buckets.items()})
    return counts, not exact and any(answer.get("terminated_early") for answer in answers)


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
