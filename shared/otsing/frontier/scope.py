"""Which URLs belong to the crawl."""

import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from otsing.frontier import addresses
from otsing.model import urls
from otsing.model.clock import HOUR
from otsing.model.host_record import HostRecord
from otsing.model.patterns import matches_any
from otsing.model.settings import ScopeSettings, Settings
from otsing.model.url_record import Cause
from otsing.storage import blocks
from otsing.storage.rows import Rows

_LOOKUPS_AT_ONCE = 16


def takes_host(scope: ScopeSettings, host: str, *, seeded: bool, found_at: Collection[str]) -> bool:
    """`found_at` are the host's addresses, which matter only with `scope.networks`."""
    if not scope.domains and not scope.networks:
        return seeded
    name = "." + urls.host_name(host).rstrip(".")
    return any(name.endswith("." + domain) for domain in scope.domains) or any(
        addresses.is_within(address, scope.networks) for address in found_at
    )


def is_excluded(scope: ScopeSettings, url: str) -> bool:
    return matches_any(scope.exclude, url)


def refusals(rows: Rows, settings: Settings, asked: Collection[str]) -> dict[str, Cause]:
    """Why each of these URLs may not be crawled, for those that may not."""
    found = outside(rows, settings, asked)
    inside = [url for url in asked if url not in found]
    return found | dict.fromkeys(blocks.blocked(rows, inside), Cause.BLOCKED)


def outside(rows: Rows, settings: Settings, asked: Collection[str]) -> dict[str, Cause]:
    """The refusals that the settings make. They cost a read for each host, and none for a URL."""
    hosts = _hosts_outside(rows, settings, {urls.host(url): url for url in asked})
    found = {url: Cause.OUT_OF_SCOPE for url in asked if urls.host(url) in hosts}
    return found | {url: Cause.EXCLUDED for url in asked if is_excluded(settings.scope, url)}


def _hosts_outside(rows: Rows, settings: Settings, samples: dict[str, str]) -> set[str]:
    scope = settings.scope
    doubtful = [host for host in samples if not takes_host(scope, host, seeded=False, found_at=())]
    if scope.domains and not scope.networks:
        return set(doubtful)
    known = rows.get_many(HostRecord, doubtful)

    def is_outside(host: str) -> bool:
        record, found_at = known.get(host) or HostRecord(host), []
        if scope.networks:
            name = addresses.destination(samples[host], settings.connect_to).name
            # The last known address stands in when DNS fails, or an outage would empty the index.
            found_at = _resolved(name, time.time() // HOUR) or [*filter(None, [record.address])]
        return not takes_host(scope, host, seeded=record.seeded, found_at=found_at)

    if not scope.networks:
        return set(filter(is_outside, doubtful))
    with ThreadPoolExecutor(_LOOKUPS_AT_ONCE) as pool:
        verdicts = zip(doubtful, pool.map(is_outside, doubtful), strict=True)
        return {host for host, outside in verdicts if outside}


@lru_cache(maxsize=50_000)
def _resolved(name: str, hour: float) -> list[str]:
    return addresses.resolve(name)
