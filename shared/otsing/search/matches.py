"""Asking the index which pages match. Only what folding needs is read, and never a page's text."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from otsing.index import fields, hit_summary
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.search.collapsing import Hit, in_order
from otsing.search.limits import DEPTH
from otsing.search.ranking.query import is_scored

Json = dict[str, Any]

HIT: Json = {"docvalue_fields": [fields.HIT_SUMMARY], "sort": ["_score", fields.URL]}
BRIEF = HIT | {"stored_fields": "_none_"}


@dataclass(frozen=True)
class Matches:
    hits: list[Hit]  # the best, in order
    total: int

    @property
    def complete(self) -> bool:
        return len(self.hits) >= self.total


def best(index: PageIndex, query: Json) -> Matches:
    """The best matches among the pages, and among the catalogue's entries that have no page."""
    body = {"query": query, "size": DEPTH, "track_total_hits": True, **_order(query)}
    pages, catalogue = index.msearch([(index.pages, body), (index.catalogue, body)])
    hits = hits_in(pages)
    entries = {hit.url: hit for hit in hits_in(catalogue, fetched=False)}
    for url in [hit.url for hit in hits if hit.url in entries]:
        del entries[url]
    # A page carries its entry's words, so it alone decides whether the two match.
    for url in indexed(index, entries):
        del entries[url]
    total = pages["hits"]["total"]["value"] + len(entries)
    return Matches(in_order([*hits, *entries.values()]), total)


def best_by_site(index: PageIndex, query: Json, each: int, but: Collection[str]) -> list[Hit]:
    """The best few matches of each site, however far down they are, for the best sites."""
    sites = {
        "terms": {"field": fields.SITE, "size": DEPTH, "order": {"score": "desc"}},
        "aggs": {
            "score": {"max": {"script": "_score"}},
            "best": {"top_hits": {"size": each, **_order(query)}},
        },
    }
    elsewhere = {"bool": {"must": query, "must_not": {"terms": {fields.SITE: sorted(but)}}}}
    answer = index.search({"query": elsewhere, "size": 0, "aggs": {"sites": sites}})
    return [
        hit for site in answer["aggregations"]["sites"]["buckets"] for hit in hits_in(site["best"])
    ]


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


def _order(query: Json) -> Json:
    return BRIEF | {"sort": ["_score", fields.TIE_BREAKER]} if is_scored(query) else BRIEF


def _hit(found: Json, fetched: bool) -> Hit:
    url, fingerprint, canonical, rank, *_ = hit_summary.read(found["fields"][fields.HIT_SUMMARY][0])
    return Hit(url, found["sort"][0], fingerprint, canonical, rank, fetched)
