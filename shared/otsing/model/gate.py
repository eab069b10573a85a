"""Who may see a page, by the logins and blocks in force. Nothing else decides that."""

from bisect import bisect_right
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from otsing.model import urls
from otsing.model.page import AUDIENCE_SEPARATOR
from otsing.model.settings import PUBLIC, Login

_TWINS = ("https://", "https://www.", "http://", "http://www.")


def twin_key(url: str) -> str:
    """What a kept URL, or its beginning, shares with its twins: it has no scheme and no `www.`."""
    return urls.site(url.partition("://")[2])


def twins(url: str) -> list[str]:
    """A kept URL, or its beginning, with and without `www.`, by https and by http."""
    return _spelt([twin_key(url)])


def _spelt(keys: Iterable[str]) -> list[str]:
    return [start + key for key in keys for start in _TWINS]


@dataclass(frozen=True)
class Blocks:
    """Blocked sites, pages and prefixes, the last two by their `twin_key`."""

    sites: frozenset[str] = frozenset()
    pages: frozenset[str] = frozenset()
    prefixes: frozenset[str] = frozenset()

    @classmethod
    def of(cls, targets: Iterable[str]) -> Self:
        """A target is a site, a kept URL, or the beginning of one and then `*`."""
        sites, pages, prefixes = set(), set(), set()
        for target in targets:
            if "/" not in target:
                sites.add(target)
            elif target.endswith("*"):
                prefixes.add(twin_key(target[:-1]))
            else:
                pages.add(twin_key(target))
        return cls(frozenset(sites), frozenset(pages), frozenset(prefixes))

    def covers(self, url: str) -> bool:
        key = twin_key(url)
        if key in self.pages or key.partition("/")[0] in self.sites:
            return True
        place = bisect_right(self.shortest_prefixes, key)
        return place > 0 and key.startswith(self.shortest_prefixes[place - 1])

    @cached_property
    def shortest_prefixes(self) -> list[str]:
        """In order, and none begins with another, so only the last before a key can cover it."""
        kept: list[str] = []
        for prefix in sorted(self.prefixes):
            if not kept or not prefix.startswith(kept[-1]):
                kept.append(prefix)
        return kept


@dataclass(frozen=True)
class Gate:
    """In its methods, `stored` is the audience that a page was stored with, and `drawn_from` the
    URLs whose responses a rendered page's text came from."""

    logins: tuple[Login, ...] = ()
    blocks: Blocks = Blocks()

    def audience(
        self, url: str, stored: str = PUBLIC, drawn_from: Iterable[str] = ()
    ) -> str | None:
        """The one audience that may find a page. None if it is blocked, or if two claim it."""
        claims = self._claims(url, stored, drawn_from)
        return None if claims is None or len(claims) > 1 else next(iter(claims), PUBLIC)

    def admits(
        self, audiences: Set[str], url: str, stored: str = PUBLIC, drawn_from: Iterable[str] = ()
    ) -> bool:
        """Whether a visitor who is in these private audiences may see a page."""
        claims = self._claims(url, stored, drawn_from)
        return claims is not None and all(
            not audiences.isdisjoint(claim.split(AUDIENCE_SEPARATOR)) for claim in claims
        )

    @property
    def blocked_sites(self) -> list[str]:
        """As hosts, with and without `www.`."""
        return [start + site for site in sorted(self.blocks.sites) for start in ("", "www.")]

    @property
    def blocked_urls(self) -> list[str]:
        return _spelt(sorted(self.blocks.pages))

    @property
    def blocked_prefixes(self) -> list[str]:
        return _spelt(self.blocks.shortest_prefixes)

    def _claims(self, url: str, stored: str, drawn_from: Iterable[str]) -> set[str] | None:
        """The private audiences that a page's text belongs to, or None if any of it is blocked."""
        claims = {stored}
        for source in (url, *drawn_from):
            if self.blocks.covers(source):
                return None
            if covering := [login for login in self.logins if login.covers(source)]:
                claims.add(max(covering, key=lambda login: len(login.url)).audience)
        return claims - {PUBLIC}
