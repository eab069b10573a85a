"""From matches to the list that a visitor turns through: copies as one, and few from each site."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace

from otsing.analysis.fingerprints import alike
from otsing.model import urls


@dataclass(slots=True)
class Hit:
    """A match, with just what it takes to find its place in the list."""

    url: str
    score: float
    fingerprint: str = ""
    canonical: str = ""
    rank: int = 0
    fetched: bool = True  # False if it comes from the catalogue's index

    @property
    def site(self) -> str:
        return urls.site(urls.host(self.url))


def in_order(hits: Iterable[Hit]) -> list[Hit]:
    """Best first. The address settles ties, so that every request sees the same list."""
    return sorted(hits, key=lambda hit: (-hit.score, hit.url))


def unseen_canonicals(hits: Sequence[Hit]) -> set[str]:
    """The canonical targets that did not match, and would join some hits if they are indexed."""
    named = Counter(hit.canonical for hit in hits if hit.canonical)
    return {url for url, count in named.items() if count > 1} - {hit.url for hit in hits}


def without_copies(hits: Sequence[Hit], also_indexed: AbstractSet[str]) -> list[Hit]:
    """Each set of copies as one hit, with the best address and the best score among them."""
    return in_order(
        replace(each[0], score=max(hit.score for hit in each)) if len(each) > 1 else each[0]
        for each in copies(hits, also_indexed)
    )


def copies(hits: Sequence[Hit], also_indexed: AbstractSet[str] = frozenset()) -> list[list[Hit]]:
    """The hits in sets of copies, each with its best address first."""
    indexed = {hit.url for hit in hits} | also_indexed
    sets = _Sets()
    for one, other in alike([hit.fingerprint for hit in hits]):
        sets.join(hits[one].url, hits[other].url)
    for hit in hits:
        if hit.canonical in indexed:
            sets.join(hit.url, hit.canonical)
    by_set = defaultdict(list)
    for hit in hits:
        by_set[sets.name(hit.url)].append(hit)

    def demerits(hit: Hit) -> tuple[bool, int, bool, bool, int, str]:
        url, defers = hit.url, hit.canonical in indexed
        return defers, -hit.rank, "?" in url, url.startswith("http:"), len(url), url

    return [sorted(each, key=demerits) if len(each) > 1 else each for each in by_set.values()]


def within_limit(hits: Iterable[Hit], per_site: int) -> list[Hit]:
    taken: Counter[str] = Counter()
    kept = []
    for hit in hits:
        if taken[site := hit.site] < per_site:
            taken[site] += 1
            kept.append(hit)
    return kept


class _Sets:
    """Disjoint sets of URLs."""

    def __init__(self) -> None:
        self._parent: dict[str, str] = {}

    def name(self, url: str) -> str:
        while (parent := self._parent.get(url)) is not None:
            self._parent[url] = self._parent.get(parent, parent)
            url = parent
        return url

    def join(self, one: str, other: str) -> None:
        if one != other and (one := self.name(one)) != (other := self.name(other)):
            self._parent[one] = other
