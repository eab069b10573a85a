"""How many of the stored pages a change of the settings would remove."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from otsing.frontier import scope
from otsing.model.host_record import HostName, HostRecord
from otsing.model.patterns import matches_any
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord, host_queue
from otsing.storage.rows import Rows

_FEW_PAGES, _MANY_PAGES = 10, 10_000
# Patterns are tried on every page of a crawl up to this size, and on a sample of a larger one.
_MAX_READ_PAGES, _MAX_READ_HOSTS = 100_000, 500


@dataclass(frozen=True)
class PageLoss:
    pages: int
    total: int
    is_exact: bool = True

    @property
    def is_large(self) -> bool:
        """Most of the pages, or a quarter and more than a few, or very many."""
        is_quarter = 4 * self.pages >= self.total and self.pages >= _FEW_PAGES
        return 2 * self.pages > self.total or is_quarter or self.pages >= _MANY_PAGES

    def __str__(self) -> str:
        about = "" if self.is_exact else "about "
        return f"{about}{self.pages:,} of {self.total:,} page{'s' * (self.total != 1)}"


def count(rows: Rows, old: Settings, new: Settings) -> PageLoss:
    patterns = {*new.scope.exclude} - {*old.scope.exclude}
    is_rescoped = _host_rules(old) != _host_rules(new)
    if not (patterns or is_rescoped):
        return PageLoss(0, 0)
    names = [each.name for each in rows.walk(HostName, HostName.PARTITION)]
    hosts = [host for _, host in sorted(rows.get_many(HostRecord, names).items()) if host.pages > 0]
    leaving = _outside(rows, new, hosts) - _outside(rows, old, hosts) if is_rescoped else set()
    staying = [host for host in hosts if host.name not in leaving]
    matching, is_exact = _matching(rows, staying, patterns) if patterns else (0, True)
    pages = matching + sum(host.pages for host in hosts if host.name in leaving)
    return PageLoss(pages, sum(host.pages for host in hosts), is_exact)


def with_old_scope(new: Settings, old: Settings) -> Settings:
    """The new settings, less whatever in them decides which pages stay."""
    connect_to = (old if old.scope.networks else new).connect_to
    return new.model_copy(update={"scope": old.scope, "connect_to": connect_to})


def _host_rules(settings: Settings) -> object:
    """`connect_to` decides a host's address, and so whether `networks` takes it."""
    networks = settings.scope.networks
    return settings.scope.domains, networks, networks and list(settings.connect_to.items())


def _outside(rows: Rows, settings: Settings, hosts: Sequence[HostRecord]) -> set[str]:
    fronts = {f"http://{host.name}/": host.name for host in hosts}
    by_host = settings.scope.model_copy(update={"exclude": ()})
    outside = scope.outside(rows, settings.model_copy(update={"scope": by_host}), fronts)
    return {fronts[url] for url in outside}


def _matching(
    rows: Rows, hosts: Sequence[HostRecord], patterns: Collection[str]
) -> tuple[int, bool]:
    """The number of these hosts' pages that match, and whether it is exact."""

    def matches(host: str, limit: int | None) -> list[bool]:
        stored = (x.url for x in rows.walk(UrlRecord, host_queue(host)) if x.stored)
        return [matches_any(patterns, url) for url in islice(stored, limit)]

    total = sum(host.pages for host in hosts)
    if total <= _MAX_READ_PAGES and len(hosts) <= _MAX_READ_HOSTS:
        return sum(sum(matches(host.name, None)) for host in hosts), True
    # Hosts are drawn in proportion to their pages, so each draw stands for an equal share.
    names, weights = zip(*((host.name, host.pages) for host in hosts), strict=True)
    share = 0.0
    for name, draws in Counter(random.Random(0).choices(names, weights, k=_MAX_READ_HOSTS)).items():
        sample = matches(name, draws * _MAX_READ_PAGES // _MAX_READ_HOSTS)
        share += draws / _MAX_READ_HOSTS * sum(sample) / max(len(sample), 1)
    return round(share * total), False
