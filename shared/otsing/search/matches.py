"""Asking the index which pages match. Only hit summaries are read, and never a page's text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from otsing.index import fields, hit_summary
from otsing.index.hit_summary import HitSummary
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.search.collapsing import Hit, in_order
from otsing.search.limits import DEPTH, MAX_COUNTED
from otsing.search.ranking.clauses import Clause, worth
from otsing.search.ranking.query import RankedQuery

Json = dict[str, Any]

HIT: Json = {"docvalue_fields": [fields.HIT_SUMMARY]}
BRIEF = HIT | {"stored_fields": "_none_"}

HEAD = 100  # hits that one search reads for the first pages of a long list

_BY_SITE: Json = {"aggs": {"sites": {"terms": {"field": fields.SITE, "size": DEPTH}}}}
_SCORE_BITS = 24  # that a score, a 32-bit float, holds exactly
_UNDATED = -(2**63)  # the sort value that OpenSearch gives a missing date


@dataclass(frozen=True)
class Best:
    """The best pages that match, and how many match."""

    hits: list[Hit]  # in order: all of them if `is_whole`, or else HEAD
    total: int
    is_exact: bool = True  # else counting stopped at MAX_COUNTED
    # Unless `is_whole`: the matches of the largest sites, among the first MAX_COUNTED.
    sites: Mapping[str, int] = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        return self.total <= DEPTH


class Matches:
    """What a query finds among the pages, and among the catalogue's entries that have no page.

    A reading that finds too little is given up, so nothing is ranked until `best` is called.
    """

    def __init__(self, index: PageIndex, query: RankedQuery) -> None:
        self.index, self.query = index, query
        pages, catalogue = index.msearch(
            [
                (index.pages, _counting(query.matching, DEPTH + 1)),
                (index.catalogue, _counting(query.matching, 1)),
            ]
        )
        self._pages = _total(pages)
        self.entries = self._entries() if _total(catalogue) else []
        self.at_least = self._pages + len(self.entries)  # exact up to DEPTH

    def best(self, *, exact: bool = False, by_site: bool = False) -> Best:
        """With `exact`, counting never stops."""
        index, matching = self.index, self.query.matching
        if self._pages <= DEPTH:
            return Best(best_pages(index, self.query, DEPTH) if self._pages else [], self._pages)
        # Apart from the count, the ranking may skip pages; and the two run side by side.
        searches = [_ranking(self.query, HEAD), _counting(matching, None if exact else MAX_COUNTED)]
        if by_site and exact:
            searches.append(_counting(matching, MAX_COUNTED))
        searches[-1] |= _BY_SITE if by_site else {}
        answers = index.msearch([(index.pages, each) for each in searches])
        is_exact = exact or not answers[1].get("terminated_early")
        total = _total(answers[1]) if is_exact else MAX_COUNTED
        return Best(in_order(hits_in(answers[0])), total, is_exact, _sites_in(answers[-1]))

    def has_first_of(self, wider: "Matches") -> bool:
        """Whether the best match of a wider query is one of these."""
        first = in_order([*best_pages(wider.index, wider.query, 1), *wider.entries])[:1]
        return not self.lacking(first)

    def lacking(self, hits: Sequence[Hit]) -> int:
        """How many of these pages and entries do not match."""
        addresses = [hit.url for hit in hits]
        return len(hits) - len(among(self.index, addresses, self.query.matching)) if hits else 0

    def _entries(self) -> list[Hit]:
        found = hits_in(self.index.search_catalogue(_ranking(self.query, DEPTH)), fetched=False)
        # A page carries its entry's words, so it alone decides whether the two match.
        have_pages = indexed(self.index, [hit.url for hit in found])
        return [hit for hit in found if hit.url not in have_pages]


def by_site(index: PageIndex, clause: Clause) -> Mapping[str, int]:
    """The matches of the DEPTH largest sites, however many there are."""
    return _sites_in(index.search(_counting(clause) | _BY_SITE))


def count(index: PageIndex, clause: Clause, most: int) -> int:
    """The pages that match, or the catalogue's entries if more of them do. It stops at `most`."""
    body = _counting(clause, most)
    return max(map(_total, index.msearch([(index.pages, body), (index.catalogue, body)])))


def best_pages(
    index: PageIndex, query: RankedQuery, size: int, *, rescore: bool = True
) -> list[Hit]:
    """The best pages alone, in order, with no count."""
    return in_order(hits_in(index.search(_ranking(query, size, rescore=rescore))))


def best_by_site(index: PageIndex, query: RankedQuery, each: int) -> list[Hit]:
    """The best few matches of each site, for the best sites. This scores every match."""
    sites = {
        "terms": {"field": fields.SITE, "size": DEPTH, "order": {"score": "desc"}},
        "aggs": {
            "score": {"max": {"script": "_score"}},
            "best": {"top_hits": {"size": each, "sort": query.sort(), **BRIEF}},
        },
    }
    body = {"query": query.in_one_phase(), "size": 0, "aggs": {"sites": sites}}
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
    searches = [(index.pages, _counting(each, 1)) for each in clauses]
    return [_total(answer) > 0 for answer in index.msearch(searches)]


def unmatched(
    index: PageIndex, hits: Sequence[Hit], clauses: dict[str, Clause]
) -> dict[str, list[str]]:
    """For each hit, by URL, the names of the clauses that it does not match."""
    # Each clause adds a bit of its own to the score. Named queries would each be run twice.
    names, lacking = list(clauses), {hit.url: list[str]() for hit in hits}
    groups = [names[start : start + _SCORE_BITS] for start in range(0, len(names), _SCORE_BITS)]
    searches = []
    for group in groups:
        bits = [worth(1 << bit, clauses[name]) for bit, name in enumerate(group)]
        query = {"bool": {"filter": at(lacking), "should": bits}}
        where = index.pages if all(hit.fetched for hit in hits) else index.both
        searches.append((where, {"query": query, "size": 2 * len(hits), **BRIEF}))
    for group, answer in zip(groups, index.msearch(searches), strict=True):
        scores = dict.fromkeys(lacking, 0)
        for hit in hits_in(answer):
            scores[hit.url] |= int(hit.score)
        for url, score in scores.items():
            lacking[url] += [name for bit, name in enumerate(group) if not score >> bit & 1]
    return lacking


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


def _ranking(query: RankedQuery, size: int, *, rescore: bool = True) -> Json:
    return query.body(rescore=rescore) | BRIEF | {"size": size, "track_total_hits": False}


def _counting(clause: Clause, most: int | None = None) -> Json:
    """Each shard stops after `most` matches."""
    body = {"query": {"bool": {"filter": clause}}, "size": 0, "track_total_hits": True}
    return body | {"terminate_after": most} if most else body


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
