"""From matches to the list that a visitor pages through: duplicates as one, few from each site."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace
from typing import NamedTuple

from otsing.analysis.fingerprints import agree, alike
from otsing.index.hit_summary import HitSummary
from otsing.search.ranking.scoring import Signal

_CLEARLY_BETTER = 1.3  # times the score of the best page of any other site
_MOST_OVER_LIMIT = 10  # results of a site that exceeds the limit, so that page 1 has others too


class Gain(NamedTuple):
    """A part of a hit's score that was added after OpenSearch had scored it."""

    part: str
    score: float
    text: str = ""  # for `explain`, which has its own text for each `Signal`


@dataclass(slots=True)
class Hit:
    """A match, with just what it takes to find its place in the list."""

    url: str
    site: str
    score: float
    summary: HitSummary
    fetched: bool = True  # False if it comes from the catalogue's index
    sort_date: float = 0  # under sort=date, the greater comes first
    pinned: int = 0  # among pinned pages, the greater comes first
    gains: tuple[Gain, ...] = ()  # already counted in `score`

    def add(self, gain: Gain) -> None:
        self.score += gain.score
        self.gains += (gain,)

    @property
    def language(self) -> str:
        """The language that the page is meant for. Its text may be untranslated."""
        return self.summary.claimed_language or self.summary.language

    @property
    def is_untranslated(self) -> bool:
        return self.summary.language not in ("", self.language)


def in_order(hits: Iterable[Hit]) -> list[Hit]:
    """Best first. The URL settles ties, so that every request sees the same list."""
    return sorted(hits, key=lambda hit: (-hit.pinned, -hit.sort_date, -hit.score, hit.url))


def unseen_canonicals(hits: Sequence[Hit]) -> set[str]:
    """The canonical targets that did not match, and would join some hits if they are indexed."""
    named = Counter(hit.summary.canonical for hit in hits if hit.summary.canonical)
    return {url for url, count in named.items() if count > 1} - {hit.url for hit in hits}


def without_duplicates(
    hits: Sequence[Hit],
    targets: Mapping[str, HitSummary] | None = None,
    languages: Sequence[str] = (),
    settled: AbstractSet[str] = frozenset(),
) -> list[Hit]:
    """Each group of duplicates as one hit: the preferred page, with the group's best score."""
    kept = {hit.url: hit for hit in hits}
    for shown, *others in duplicate_groups(hits, targets, languages, settled):
        if (lead := max(hit.score for hit in others) - shown.score) > 0:
            kept[shown.url] = replace(shown)
            kept[shown.url].add(Gain(Signal.DUPLICATE, lead))
        for hit in others:
            if not hit.pinned:
                del kept[hit.url]
    return in_order(kept.values())


def duplicate_groups(
    hits: Sequence[Hit],
    targets: Mapping[str, HitSummary] | None = None,
    languages: Sequence[str] = (),
    settled: AbstractSet[str] = frozenset(),
) -> list[list[Hit]]:
    """The groups of two or more duplicates, each with the page to show first.

    `targets` are indexed pages that canonical links name, by URL. `languages` are those to prefer,
    the most wanted first. The URLs in `settled` have their places already, and keep them.
    """
    indexed = {hit.url: hit.summary for hit in hits} | dict(targets or {})
    # Some sites name their front page as every page's canonical one.
    deferring = {
        hit.url: target.url
        for hit in hits
        if (target := indexed.get(hit.summary.canonical))
        and agree(hit.summary.sketch, target.sketch)
    }
    sets = _DisjointSets()
    for one, other in alike([hit.summary.fingerprint for hit in hits]):
        sets.join(hits[one].url, hits[other].url)
    for url, canonical in deferring.items():
        sets.join(url, canonical)
    groups = defaultdict(list)
    for hit in hits:
        if hit.url in sets.joined:
            groups[sets.root(hit.url)].append(hit)

    def preference(hit: Hit) -> tuple[int | str, ...]:
        url = hit.url
        return (
            -hit.pinned,
            url not in settled,
            url in deferring,
            *(hit.language != language for language in languages),
            hit.is_untranslated,
            -hit.summary.rank,
            *("?" in url, url.startswith("http:"), len(url), url),
        )

    return [sorted(group, key=preference) for group in groups.values() if len(group) > 1]


def within_limit(
    hits: Sequence[Hit], per_site: int, *, soft: bool = False, after: Sequence[Hit] = ()
) -> list[Hit]:
    """At most `per_site` hits of each site, and any that are pinned. They follow those in `after`.

    Under a `soft` limit the best site also keeps pages that clearly beat every other site's.
    """
    ranked = [hit for hit in hits if not hit.pinned] if soft else []
    # Only the first site's pages can score above the best page of the second.
    rival = next((hit.score for hit in ranked if hit.site != ranked[0].site), math.inf)
    taken = Counter(hit.site for hit in after)
    kept = []
    for hit in hits:
        count = taken[hit.site]
        excels = count < _MOST_OVER_LIMIT and hit.score > _CLEARLY_BETTER * rival
        if count < per_site or excels or hit.pinned:
            taken[hit.site] += 1
            kept.append(hit)
    return kept


class _DisjointSets:
    """Union-find over URLs."""

    def __init__(self) -> None:
        self.joined: set[str] = set()
        self._parent: dict[str, str] = {}

    def root(self, url: str) -> str:
        while (parent := self._parent.get(url)) is not None:
            self._parent[url] = self._parent.get(parent, parent)
            url = parent
        return url

    def join(self, one: str, other: str) -> None:
        self.joined.update((one, other))
        if one != other and (one := self.root(one)) != (other := self.root(other)):
            self._parent[one] = other
