"""The whole list for a query. Every page of results is a slice of it, so pages never overlap."""

from collections import Counter
from dataclasses import dataclass

from otsing.index.index import PageIndex
from otsing.search import collapsing, matches
from otsing.search.collapsing import Hit
from otsing.search.limits import DEPTH
from otsing.search.matches import Json

_SPARE = 2  # matches asked for beyond a site's share, in case some are copies
_MOST_BY_SITE = 10


@dataclass(frozen=True)
class Listed:
    hits: list[Hit]
    total: int  # matches, before any folding
    cut_short: bool  # there are results beyond the depth


def listed(index: PageIndex, query: Json, per_site: int) -> Listed:
    found = matches.best(index, query)
    hits = _without_copies(index, found.hits)
    if per_site and not found.complete:
        # The best matches may all be one site's, so ask for the other sites' best as well.
        full = [site for site, n in Counter(hit.site for hit in hits).items() if n >= per_site]
        if len(collapsing.within_limit(hits, per_site)) < DEPTH:
            others = matches.best_by_site(index, query, min(per_site + _SPARE, _MOST_BY_SITE), full)
            both = {hit.url: hit for hit in [*others, *found.hits]}
            if len({hit.site for hit in both.values()}) > 1:
                hits = _without_copies(index, collapsing.in_order(both.values()))
    if per_site and len({hit.site for hit in hits}) > 1:
        hits = collapsing.within_limit(hits, per_site)
        return Listed(hits[:DEPTH], found.total, len(hits) >= DEPTH)
    return Listed(hits[:DEPTH], found.total, len(hits) > DEPTH or not found.complete)


def _without_copies(index: PageIndex, hits: list[Hit]) -> list[Hit]:
    return collapsing.without_copies(
        hits, matches.indexed(index, collapsing.unseen_canonicals(hits))
    )
