"""How many of the stored pages a change of the settings would remove."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from otsing.frontier import scope
from otsing.frontier.addresses import destination
from otsing.frontier.audiences import login_id
from otsing.model import urls
from otsing.model.host_record import HostName, HostRecord
from otsing.model.patterns import matches_any
from otsing.model.settings import Login, Settings
from otsing.model.url_record import UrlRecord, host_queue, totals_under
from otsing.storage.rows import Rows

_FEW_PAGES, _MANY_PAGES = 10, 10_000
# Patterns are tried on every page of a crawl up to this size, and on a sample of a larger one.
_MAX_READ_PAGES, _MAX_READ_HOSTS = 100_000, 500


@dataclass(frozen=True)
class PageLoss:
    pages: int
    total: int
    is_exact: bool = True
    is_certain: bool = True  # False if some go only when their servers then refuse them

    @property
    def is_large(self) -> bool:
        """Most of the pages, or a quarter and more than a few, or very many."""
        is_quarter = 4 * self.pages >= self.total and self.pages >= _FEW_PAGES
        return 2 * self.pages > self.total or is_quarter or self.pages >= _MANY_PAGES

    def __str__(self) -> str:
        about = "up to " if not self.is_certain else "" if self.is_exact else "about "
        return f"{about}{self.pages:,} of {self.total:,} page{'s' * (self.total != 1)}"


def count(rows: Rows, old: Settings, new: Settings) -> PageLoss:
    """With the pages that lose their login or their `connect_to`, since their visits then fail."""
    patterns = {*new.scope.exclude} - {*old.scope.exclude}
    is_rescoped = _host_rules(old) != _host_rules(new)
    logins = _dropped_logins(old, new)
    if not (patterns or is_rescoped or logins or old.connect_to.keys() - new.connect_to.keys()):
        return PageLoss(0, 0)
    names = [each.name for each in rows.walk(HostName, HostName.PARTITION)]
    hosts = [host for _, host in sorted(rows.get_many(HostRecord, names).items()) if host.pages > 0]
    leaving = _outside(rows, new, hosts) - _outside(rows, old, hosts) if is_rescoped else set()
    cut_off = {x.name for x in hosts if _is_routed(old, x) and not _is_routed(new, x)} - leaving
    staying = [host for host in hosts if host.name not in leaving and host.name not in cut_off]
    matching, is_exact = _matching(rows, staying, patterns) if patterns else (0, True)
    by_login, kept = totals_under("login pages:", rows.table.totals()), {x.name for x in staying}
    signed_out = sum(by_login.get(login_id(x), 0) for x in logins if urls.host(x.url) in kept)
    total = sum(host.pages for host in hosts)
    pages = total - sum(host.pages for host in staying) + matching + signed_out
    return PageLoss(min(pages, total), total, is_exact, is_certain=not (cut_off or signed_out))


def with_old_scope(new: Settings, old: Settings) -> Settings:
    """The new settings, less whatever in them decides which pages stay. New logins still hold."""
    dropped = {key: to for key, to in old.connect_to.items() if key not in new.connect_to}
    return new.model_copy(
        update={
            "scope": old.scope,
            "connect_to": old.connect_to if old.scope.networks else new.connect_to | dropped,
            "logins": (*new.logins, *_dropped_logins(old, new)),
        }
    )


def _dropped_logins(old: Settings, new: Settings) -> list[Login]:
    return [login for login in old.logins if not new.login_for(login.url)]


def _is_routed(settings: Settings, host: HostRecord) -> bool:
    fronts = (f"{scheme}://{host.name}/" for scheme in ("http", "https"))
    return any(destination(url, settings.connect_to) != destination(url, {}) for url in fronts)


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
