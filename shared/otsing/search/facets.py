"""How a query's matches divide by section, site, language and file type.

Each count is the total of the query narrowed to that value. Nothing is scored or fetched, so
OpenSearch answers from its request cache when the visitor turns a page or changes the order.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from otsing.index import fields
from otsing.index.index import Json, PageIndex
from otsing.model import urls
from otsing.model.document import FILETYPES
from otsing.model.settings import Settings
from otsing.search.answer import Facets, FacetValue
from otsing.search.limits import BadQuery
from otsing.search.ranking.clauses import Clause
from otsing.search.ranking.matching import filtering
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed

MAX_VALUES = 10  # of sites and of languages
_BUCKETS = 50  # read from each index, so that the sums over both find the right MAX_VALUES

_read_site = filters.READERS["site"]


def count(
    index: PageIndex, query: Clause, settings: Settings, entries: Collection[str] = ()
) -> Facets:
    """`query` matches without scoring. `entries` are the URLs that only the catalogue has."""
    searches = [(index.pages, query)]
    if entries:
        searches.append((index.catalogue, {"ids": {"values": [*map(urls.page_id, entries)]}}))
    sections = {
        name: tree.any_of(*map(_read_site, places)) for name, places in settings.sections.items()
    }
    aggregations = {
        "site": {"terms": {"field": fields.SITE, "size": _BUCKETS}},
        "language": {"terms": {"field": fields.LANGUAGE, "size": _BUCKETS}},
        # By filters, since FILETYPE has no doc values to aggregate.
        "filetype": _by_filters({name: tree.FileType(name) for name in FILETYPES}),
    }
    if sections:
        aggregations["section"] = _by_filters(sections)
    counts = _aggregate(index, searches, aggregations)
    sites = _site_filters(site for site, _ in counts["site"].most_common(MAX_VALUES))
    if _needs_recount(sites, counts["site"]):
        among = filtering(tree.any_of(*sites.values()))
        narrowed = [(name, {"bool": {"filter": [each, among]}}) for name, each in searches]
        counts |= _aggregate(index, narrowed, {"site": _by_filters(sites)})
    return Facets(
        section=_largest_first(counts.get("section", {})),
        site=_largest_first({site: counts["site"][site] for site in sites}),
        language=_largest_first(counts["language"])[:MAX_VALUES],
        filetype=_largest_first(counts["filetype"]),
    )


def _site_filters(sites: Iterable[str]) -> dict[str, tree.Node]:
    found: dict[str, tree.Node] = {}
    for site in sites:
        with suppress(BadQuery):  # a host name that `site:` cannot express
            found[site] = _read_site(site)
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
    index: PageIndex, searches: Iterable[tuple[str, Clause]], aggregations: Json
) -> dict[str, Counter[str]]:
    """The count of each value of each aggregation, summed over the searches."""
    body = {"size": 0, "track_total_hits": False, "aggs": aggregations}
    counts = {name: Counter[str]() for name in aggregations}
    for answer in index.msearch(
        [(name, body | {"query": {"bool": {"filter": query}}}) for name, query in searches]
    ):
        for name, aggregation in answer.get("aggregations", {}).items():  # none without an index
            buckets = aggregation["buckets"]
            if isinstance(buckets, list):  # `terms` gives a list, and `filters` an object
                buckets = {bucket["key"]: bucket for bucket in buckets}
            counts[name].update({value: each["doc_count"] for value, each in buckets.items()})
    return counts


def _largest_first(counts: Mapping[str, int]) -> list[FacetValue]:
    ordered = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [FacetValue(value=value, count=count) for value, count in ordered if value and count]


def narrowed(query: str, only: tree.Filter) -> str:
    """The query with one more filter, in the visitor's own words unless they end sloppily."""
    appended = f"{query.strip()} {as_typed(only)}"
    try:
        meant = tree.all_of(parse(query), only)
    except BadQuery:  # pasted code that only `match=auto` can read
        return appended
    with suppress(BadQuery):
        if parse(appended) == meant:
            return appended
    return as_typed(meant)
