"""The list of results for a query. Every page is a slice of it, so pages never overlap.

Up to DEPTH matches are all read. Of more, reading a thousand would be most of a search's work, so
the list is made in two parts: a head, which is all that most visitors see, and a tail, which is
read only for a page beyond the head and never changes it.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from otsing.index.index import PageIndex
from otsing.search import collapsing, matches
from otsing.search.collapsing import Hit
from otsing.search.limits import DEPTH, MAX_COUNTED
from otsing.search.matches import Best, Matches
from otsing.search.ranking.query import RankedQuery

# The limit per site leaves most hits out, and a second search costs more than further hits do.
TAIL_IF_LIMITED = 4 * DEPTH

_HEAD_RESULTS = 20  # with fewer, the search for the head is repeated without the full sites
_ROUNDS = 3  # such repetitions, for the head and again for the tail
_SPARE = 2  # matches asked for beyond a site's share, in case some are duplicates
_MOST_BY_SITE = 10


@dataclass(frozen=True)
class ListOptions:
    per_site: int  # 0 is no limit
    soft_limit: bool  # see `collapsing.within_limit`
    with_duplicates: bool
    languages: Sequence[str]  # to prefer among duplicates, the most wanted first


@dataclass(frozen=True)
class ResultList:
    hits: list[Hit]  # from the first, and at least as far as was asked for
    length: int  # of the whole list; without its tail, unread matches count as no duplicates
    duplicates: int  # hits left out as duplicates
    limited: bool  # the limit per site left hits out
    cut_short: bool  # there are results beyond the depth


def result_list(
    found: Matches,
    best: Best,
    options: ListOptions,
    needed: int,
    finish: Callable[[list[Hit]], list[Hit]],
) -> ResultList:
    """At least its first `needed` results. `finish` adds boosts and pins to the best hits."""
    index = found.index
    sizes = _site_sizes(found, best, options.per_site) if best.sites else {}
    per_site = 0 if len(sizes) == 1 else options.per_site  # no other site would gain by a limit
    candidates = _Candidates(found, best, sizes, per_site)
    head = finish(candidates.head())
    distinct = _distinct(index, head, options)
    kept = distinct
    if per_site and (sizes or len({hit.site for hit in distinct}) > 1):
        kept = collapsing.within_limit(distinct, per_site, soft=options.soft_limit)
    duplicates = len(head) - len(distinct)

    if sizes and per_site:
        read, listed = (Counter(hit.site for hit in each) for each in (head, kept))
        unread = sizes | {site: max(sizes.get(site, 0) - n, 0) for site, n in read.items()}
        shares = {site: min(unread[site], max(per_site - listed[site], 0)) for site in read}
        to_come = _room(unread | shares, per_site)
        limited = len(kept) < len(distinct) or to_come < sum(unread.values())
    else:
        to_come = 0 if best.is_whole else best.total + len(found.entries) - len(head)
        limited = len(kept) < len(distinct)
    if not to_come or needed <= len(kept):
        length = len(kept) + to_come
        return ResultList(kept[:DEPTH], min(length, DEPTH), duplicates, limited, length > DEPTH)

    settled = {hit.url for hit in head}
    tail = [hit for hit in candidates.tail() if hit.url not in settled]
    further = [x for x in _distinct(index, head + tail, options, settled) if x.url not in settled]
    duplicates += len(tail) - len(further)
    kept = kept + (collapsing.within_limit(further, per_site, after=kept) if per_site else further)
    cut_short = len(kept) > DEPTH or not candidates.exhaustive
    return ResultList(kept[:DEPTH], min(len(kept), DEPTH), duplicates, limited, cut_short)


def _site_sizes(found: Matches, best: Best, per_site: int) -> dict[str, int]:
    """The matches of each site, or of enough sites to fill the list."""
    sizes = dict(best.sites)
    if best.total >= MAX_COUNTED and _room(sizes, per_site) < DEPTH:
        sizes = dict(matches.by_site(found.index, found.query.matching))
    for hit in found.entries:
        sizes[hit.site] = sizes.get(hit.site, 0) + 1
    return sizes


def _room(sizes: Mapping[str, int], per_site: int) -> int:
    return sum([size if size < per_site else per_site for size in sizes.values()])


def _distinct(
    index: PageIndex, hits: list[Hit], options: ListOptions, settled: set[str] | None = None
) -> list[Hit]:
    if options.with_duplicates:
        return collapsing.in_order(hits)
    targets = matches.indexed(index, collapsing.unseen_canonicals(hits))
    return collapsing.without_duplicates(hits, targets, options.languages, settled or set())


class _Candidates:
    """The best matches, and enough of other sites' to fill the list under the limit per site.

    A few large sites may have all of the best matches, so the search is repeated without the
    sites that have had their share.
    """

    def __init__(self, found: Matches, best: Best, sizes: Mapping[str, int], per_site: int) -> None:
        self._found, self._sizes, self._per_site = found, sizes, per_site
        self._hits = {hit.url: hit for hit in best.hits}
        self._full: set[str] = set()
        self.exhaustive = best.is_whole  # the limit would leave any other match out

    def head(self) -> list[Hit]:
        for _ in range(_ROUNDS):
            if self.exhaustive or not self._exclude_full_sites(_HEAD_RESULTS):
                break
            self._read(matches.HEAD, rescore=True)
        pages = collapsing.in_order(self._hits.values())
        hits = collapsing.in_order([*pages, *self._found.entries])
        # An entry below the last page must wait for the pages that may come between.
        return hits if self.exhaustive or not pages else hits[: hits.index(pages[-1]) + 1]

    def tail(self) -> list[Hit]:
        """Only the head's last search is rescored again, so that no hit here beats one there."""
        size = TAIL_IF_LIMITED if self._per_site else DEPTH
        if not self.exhaustive:
            self._read(size, rescore=True)
        for _ in range(_ROUNDS):
            if self.exhaustive or not self._exclude_full_sites(DEPTH):
                break
            self._read(size, rescore=False)
        if (
            not self.exhaustive
            and self._per_site
            and _room(self._read_of_sites(), self._per_site) < DEPTH
        ):
            each = min(self._per_site + _SPARE, _MOST_BY_SITE)
            more = matches.best_by_site(self._found.index, self._query(), each)
            self._add(more, exhaustive=len({hit.site for hit in more}) < DEPTH)
        return collapsing.in_order([*self._hits.values(), *self._found.entries])

    def _exclude_full_sites(self, wanted: int) -> bool:
        """False if there are `wanted` results already, or no more sites have had their share."""
        if not self._per_site:
            return False
        read = self._read_of_sites()
        full = {site for site, size in read.items() if size >= self._per_site}
        if _room(read, self._per_site) >= wanted or full <= self._full:
            return False
        self._full |= full
        self.exhaustive = self._full.issuperset(self._sizes) and len(self._sizes) < DEPTH
        return not self.exhaustive

    def _read_of_sites(self) -> Counter[str]:
        return Counter(hit.site for hit in collapsing.without_duplicates([*self._hits.values()]))

    def _query(self) -> RankedQuery:
        query = self._found.query
        return query.without_sites(sorted(self._full)) if self._full else query

    def _read(self, size: int, *, rescore: bool) -> None:
        more = matches.best_pages(self._found.index, self._query(), size, rescore=rescore)
        self._add(more, exhaustive=len(more) < size)

    def _add(self, hits: list[Hit], *, exhaustive: bool) -> None:
        for hit in hits:
            self._hits.setdefault(hit.url, hit)
        self.exhaustive = exhaustive
