"""Asking the index which pages match. Only hit summaries are read, and never a page's text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from otsing.index import fields, hit_summary
from otsing.index.hit_summary import HitSummary
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.search.collapsing import Hit, in_order
from otsing.search.limits import DEPTH, MAX_COUNTED
from otsing.search.ranking.clauses import Clause
from otsing.search.ranking.query import RankedQuery

Json = dict[str, Any]

HIT: Json = {"docvalue_fields": [fields.HIT_SUMMARY]}
BRIEF = HIT | {"stored_fields": "_none_"}

HEAD = 100  # hits that one search reads for the first pages of a long list

_BY_SITE: Json = {"aggs": {"sites": {"terms": {"field": fields.SITE, "size": DEPTH}}}}
_UNDATED = -(2**63)  # the sort value that OpenSearch gives a missing date


@dataclass(frozen=True)
class Tally:
    """What counting a query's matches tells. Nothing is scored for it, so it is cheap."""

    pages: int
    is_exact: bool  # else counting stopped at MAX_COUNTED
    sites: Mapping[str, int]  # the counted pages of each of the DEPTH largest
    has_entries: bool


class Matches:
    """What a query finds among the pages, and among the catalogue's entries that have no page.

    Each thing is asked of the index when it is first needed.
    """

    def __init__(self, index: PageIndex, query: RankedQuery) -> None:
        self.index, self.query = index, query

    @cached_property
    def tally(self) -> Tally:
        counting, index = _counting(self.query.matching), self.index
        pages, catalogue = index.msearch(
            [
                (index.pages, counting | _BY_SITE | {"terminate_after": MAX_COUNTED}),
                (index.catalogue, counting | {"terminate_after": 1}),
            ]
        )
        is_exact = not pages.get("terminated_early")
        total = _total(pages) if is_exact else MAX_COUNTED
        return Tally(total, is_exact, _sites_in(pages), has_entries=_total(catalogue) > 0)

    @property
    def total(self) -> int:
        """A lower bound, unless the tally is exact."""
        return self.tally.pages + len(self.entries)

    def exact_total(self) -> int:
        if self.tally.is_exact:
            return self.total
        return _total(self.index.search(_counting(self.query.matching))) + len(self.entries)

    @property
    def is_read_whole(self) -> bool:
        return self.tally.pages <= DEPTH

    @cached_property
    def pages(self) -> list[Hit]:
        """In order: all of them if `is_read_whole`, or else the best HEAD."""
        size = DEPTH if self.is_read_whole else HEAD
        return best_pages(self.index, self.query, size) if self.tally.pages else []

    @cached_property
    def entries(self) -> list[Hit]:
        if not self.tally.has_entries:
            return []
        body = self.query.body() | BRIEF | {"size": DEPTH, "track_total_hits": False}
        found = hits_in(self.index.search_catalogue(body), fetched=False)
        # A page carries its entry's words, so it alone decides whether the two match.
        have_pages = indexed(self.index, [hit.url for hit in found])
        return [hit for hit in found if hit.url not in have_pages]

    def first(self) -> Hit | None:
        return next(iter(in_order([*self.pages[:1], *self.entries])), None)

    def has(self, hit: Hit | None) -> bool:
        """Whether a page is among the matches that have been read."""
        return hit is not None and any(x.url == hit.url for x in (*self.pages, *self.entries))

    def lacking(self, hits: Sequence[Hit]) -> int:
        """How many of these pages and entries do not match."""
        addresses = [hit.url for hit in hits]
        return len(hits) - len(among(self.index, addresses, self.query.matching)) if hits else 0


def by_site(index: PageIndex, clause: Clause) -> Mapping[str, int]:
    """`Tally.sites`, of all the matches."""
    return _sites_in(index.search(_counting(clause) | _BY_SITE))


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
    """The best few matches of each site, for the best sites. This scores every match."""
    sites = {
        "terms": {"field": fields.SITE, "size": DEPTH, "order": {"score": "desc"}},
        "aggs": {
            "score": {"max": {"script": "_score"}},
            "best": {"top_hits": {"size": each, "sort": query.sort(), **BRIEF}},
        },
    }
    body = {"query": query.body(rescore=False)["query"], "size": 0, "aggs": {"sites": sites}}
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


def indexed(index: PageIndex, addresses: Collection[str]) -> dict[str, HitSummary]:
    """Those of the URLs whose pages are in the index, with their summaries."""
    if not addresses:
        return {}
    answer = index.search({"query": at(addresses), "size": len(addresses), **BRIEF})
    return {hit.url: hit.summary for hit in hits_in(answer)}


def at(addresses: Collection[str]) -> Json:
    """The query for the documents with these URLs."""
    return {"ids": {"values": [urls.page_id(url) for url in addresses]}}


def hits_in(answer: Json, *, fetched: bool = True) -> list[Hit]:
    return [_hit(found, fetched) for found in answer["hits"].get("hits", ())]


def _counting(clause: Clause) -> Json:
    return {"query": {"bool": {"filter": clause}}, "size": 0, "track_total_hits": True}


def _total(answer: Json) -> int:
    return int(answer["hits"]["total"]["value"])


def _sites_in(answer: Json) -> dict[str, int]:
    buckets = answer.get("aggregations", {}).get("sites", {}).get("buckets", ())
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}


def _hit(found: Json, fetched: bool) -> Hit:
    summary = hit_summary.read(found["fields"][fields.HIT_SUMMARY][0])
    hit = Hit(summary.url, urls.site(urls.host(summary.url)), found["_score"], summary, fetched)
    if "sort" in found:  # see `RankedQuery.sort`
        *dates, hit.score, _ = found["sort"]
        if dates:
            hit.sort_date = next((date for date in dates if date != _UNDATED), _UNDATED)
    return hit
