"""Asking the index which pages match. Only hit summaries are read, and never a page's text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from otsing.index import fields, hit_summary
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.search.collapsing import Hit, in_order
from otsing.search.limits import DEPTH, MAX_COUNTED
from otsing.search.ranking.clauses import Clause
from otsing.search.ranking.query import RankedQuery, scored

Json = dict[str, Any]

HIT: Json = {"docvalue_fields": [fields.HIT_SUMMARY]}
BRIEF = HIT | {"stored_fields": "_none_"}

_UNDATED = -(2**63)  # the sort value that OpenSearch gives a missing date


@dataclass(frozen=True)
class Matches:
    hits: list[Hit]  # the best, in order
    total: int
    total_is_exact: bool = True  # else counting stopped at MAX_COUNTED

    @property
    def complete(self) -> bool:
        return len(self.hits) >= self.total

    @property
    def entries(self) -> list[str]:
        """The URLs of the matches that only the catalogue has."""
        return [hit.url for hit in self.hits if not hit.fetched]


def best(index: PageIndex, query: RankedQuery) -> Matches:
    """The best matches among the pages, and among the catalogue's entries that have no page."""
    # OpenSearch starts to skip pages only when it may stop counting.
    body = query.body() | BRIEF | {"size": DEPTH, "track_total_hits": MAX_COUNTED}
    pages, catalogue = index.msearch([(index.pages, body), (index.catalogue, body)])
    hits = hits_in(pages)
    entries = {hit.url: hit for hit in hits_in(catalogue, fetched=False)}
    for url in [hit.url for hit in hits if hit.url in entries]:
        del entries[url]
    # A page carries its entry's words, so it alone decides whether the two match.
    for url in indexed(index, entries):
        del entries[url]
    total = pages["hits"]["total"]
    all_hits = in_order([*hits, *entries.values()])
    return Matches(all_hits, total["value"] + len(entries), total["relation"] == "eq")


def counted(index: PageIndex, query: RankedQuery, found: Matches) -> Matches:
    """The same matches with an exact total. Counting without scoring is cheap."""
    if found.total_is_exact:
        return found
    return Matches(found.hits, _total(index.search(_counting(query.matching))) + len(found.entries))


def count(index: PageIndex, clause: Clause) -> int:
    """The pages that match, or the catalogue's entries if more of them do."""
    body = _counting(clause)
    return max(map(_total, index.msearch([(index.pages, body), (index.catalogue, body)])))


def best_pages(
    index: PageIndex, query: RankedQuery, size: int, *, rescore: bool = True
) -> list[Hit]:
    """The best pages alone, in order, with no count."""
    body = query.body(rescore=rescore) | BRIEF | {"size": size, "track_total_hits": False}
    return in_order(hits_in(index.search(body)))


def best_by_site(index: PageIndex, query: RankedQuery, each: int) -> list[Hit]:
    """The best few matches of each site, for the best sites. This scores every match in full."""
    sites = {
        "terms": {"field": fields.SITE, "size": DEPTH, "order": {"score": "desc"}},
        "aggs": {
            "score": {"max": {"script": "_score"}},
            "best": {"top_hits": {"size": each, "sort": query.sort(), **BRIEF}},
        },
    }
    body = {"query": scored(query.matching, query.scoring), "size": 0, "aggs": {"sites": sites}}
    buckets = index.search(body)["aggregations"]["sites"]["buckets"]
    return [hit for site in buckets for hit in hits_in(site["best"])]


def among(index: PageIndex, addresses: Collection[str], clause: Clause) -> list[Hit]:
    """Those of these pages and catalogue entries that match a clause."""
    query = {"bool": {"filter": [at(addresses), clause]}}
    body = {"query": query, "size": len(addresses), **BRIEF}
    pages, catalogue = index.msearch([(index.pages, body), (index.catalogue, body)])
    entries = hits_in(catalogue, fetched=False)
    have_pages = indexed(index, [hit.url for hit in entries])
    return hits_in(pages) + [hit for hit in entries if hit.url not in have_pages]


def exist(index: PageIndex, clauses: Sequence[Clause]) -> list[bool]:
    """For each clause, whether any page matches it."""
    searches = [(index.pages, _counting(each) | {"terminate_after": 1}) for each in clauses]
    return [_total(answer) > 0 for answer in index.msearch(searches)] if searches else []


def unmatched(
    index: PageIndex, hits: Sequence[Hit], clauses: dict[str, Clause]
) -> dict[str, list[str]]:
    """For each hit, by URL, the names of the clauses that it does not match."""
    named = [{"bool": {"filter": each, "_name": name}} for name, each in clauses.items()]
    query = {"bool": {"filter": at([hit.url for hit in hits]), "should": named}}
    answer = index.search_both({"query": query, "size": 2 * len(hits), **BRIEF})
    matched: dict[str, set[str]] = {hit.url: set() for hit in hits}
    for found in answer["hits"]["hits"]:
        matched[_hit(found, True).url].update(found.get("matched_queries", ()))
    return {url: [name for name in clauses if name not in has] for url, has in matched.items()}


def indexed(index: PageIndex, addresses: Collection[str]) -> set[str]:
    """Those of the URLs whose pages are in the index."""
    if not addresses:
        return set()
    answer = index.search({"query": at(addresses), "size": len(addresses), **BRIEF})
    return {hit.url for hit in hits_in(answer)}


def at(addresses: Collection[str]) -> Json:
    """The query for the documents with these URLs."""
    return {"ids": {"values": [urls.page_id(url) for url in addresses]}}


def hits_in(answer: Json, *, fetched: bool = True) -> list[Hit]:
    return [_hit(found, fetched) for found in answer["hits"].get("hits", ())]


def _counting(clause: Clause) -> Json:
    return {"query": {"bool": {"filter": clause}}, "size": 0, "track_total_hits": True}


def _total(answer: Json) -> int:
    return int(answer["hits"]["total"]["value"])


def _hit(found: Json, fetched: bool) -> Hit:
    summary = hit_summary.read(found["fields"][fields.HIT_SUMMARY][0])
    hit = Hit(summary.url, urls.site(urls.host(summary.url)), found["_score"], summary, fetched)
    if "sort" in found:  # see `RankedQuery.sort`
        *dates, hit.score, _ = found["sort"]
        if dates:
            hit.sort_date = next((date for date in dates if date != _UNDATED), _UNDATED)
    return hit
