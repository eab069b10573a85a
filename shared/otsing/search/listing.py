"""The whole list for a query. Every page of results is a slice of it, so pages never overlap."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from otsing.index.index import PageIndex
from otsing.search import collapsing, matches
from otsing.search.collapsing import Hit
from otsing.search.limits import DEPTH
from otsing.search.matches import Matches
from otsing.search.ranking.query import RESCORED, RankedQuery

_ROUNDS = 3  # searches without the full sites, before the costly aggregation by site
_SPARE = 2  # matches asked for beyond a site's share, in case some are duplicates
_MOST_BY_SITE = 10


@dataclass(frozen=True)
class ListOptions:
    per_site: int  # 0 is no limit
    soft_limit: bool  # see `collapsing.within_limit`
    with_duplicates: bool
    languages: Sequence[str]  # to prefer among duplicates, the most wanted first


@dataclass(frozen=True)
class Candidates:
    hits: list[Hit]  # in order
    exhaustive: bool  # any other match would be left out by the limit per site


@dataclass(frozen=True)
class ResultList:
    hits: list[Hit]
    duplicates: int  # hits left out as duplicates
    limited: bool  # the limit per site left hits out
    cut_short: bool  # there are results beyond the depth


def candidates(index: PageIndex, query: RankedQuery, found: Matches, per_site: int) -> Candidates:
    """The best matches, and enough of other sites' to fill the list under the limit per site.

    A few large sites may have all of the best matches, so the search is repeated without the
    sites that have had their share.
    """
    hits, exhaustive, full = found.hits, found.complete, set[str]()
    for attempt in range(_ROUNDS + 1):
        if exhaustive or not per_site:
            break
        sizes = Counter(hit.site for hit in collapsing.without_duplicates(hits))
        listed = sum(min(size, per_site) for size in sizes.values())
        newly_full = {site for site, size in sizes.items() if size >= per_site} - full
        if listed >= DEPTH or not (newly_full or full):
            break
        full |= newly_full
        others = query.without_sites(sorted(full))
        if by_site := attempt == _ROUNDS or not newly_full:
            more = matches.best_by_site(index, others, min(per_site + _SPARE, _MOST_BY_SITE))
        else:
            more = matches.best_pages(index, others, DEPTH, rescore=listed < RESCORED)
        # A page that was found twice keeps its higher score, which is the rescored one.
        by_url = {hit.url: hit for hit in sorted(hits + more, key=lambda hit: hit.score)}
        hits = collapsing.in_order(by_url.values())
        exhaustive = len({hit.site for hit in more} if by_site else more) < DEPTH
        if by_site:
            break
    if not found.complete and len({hit.site for hit in hits}) == 1:  # the limit will be off
        return Candidates(hits, exhaustive=False)
    return Candidates(hits, exhaustive)


def result_list(index: PageIndex, found: Candidates, options: ListOptions) -> ResultList:
    if options.with_duplicates:
        distinct = collapsing.in_order(found.hits)
    else:
        also_indexed = matches.indexed(index, collapsing.unseen_canonicals(found.hits))
        distinct = collapsing.without_duplicates(found.hits, also_indexed, options.languages)
    kept = distinct
    if options.per_site and len({hit.site for hit in distinct}) > 1:
        kept = collapsing.within_limit(distinct, options.per_site, soft=options.soft_limit)
    return ResultList(
        kept[:DEPTH],
        duplicates=len(found.hits) - len(distinct),
        limited=len(kept) < len(distinct),
        cut_short=len(kept) > DEPTH or not found.exhaustive,
    )
