"""The state of an installation, from running totals: it costs the same at any size."""

from collections.abc import Mapping
from dataclasses import dataclass

from otsing.connections import Connections
from otsing.frontier import watchlist
from otsing.model.clock import DAY, HOUR
from otsing.model.errors import IndexDown
from otsing.process import rebuild
from otsing.storage import control

_NAMED_HOSTS = 5


@dataclass(frozen=True)
class Progress:
    known: int
    due: int
    stored: int


@dataclass(frozen=True)
class Status(Progress):
    indexed: int | None  # duplicates included; None if the index does not answer
    hosts: int
    hosts_with_pages: int
    page_bytes: int  # uncompressed
    index_bytes: int | None
    median_age_days: int | None  # since a page was last fetched, or found unchanged
    oldest_age_days: int | None
    causes: Mapping[str, int]  # URLs by why their last visit gave no page
    slowest_hosts: Mapping[str, float]  # seconds an answer
    oversized_hosts: Mapping[str, float]  # days that one pass takes, where over refresh_days
    queued: Mapping[str, int]
    dead_letters: int
    rest: str | None  # why nothing may be fetched now
    reindexing: bool


def progress(totals: Mapping[str, int], now: float) -> Progress:
    due = sum(n for hour, n in _named(totals, "due:").items() if int(hour) * HOUR <= now)
    return Progress(totals.get("known", 0), due, totals.get("stored", 0))


def status(connections: Connections, *, index: bool = True) -> Status:
    rows, now, totals = connections.rows, connections.clock.now(), connections.table.totals()
    state, watched = control.read(rows), watchlist.hosts(rows)
    crawl, queues = state.settings.crawl, connections.queues.by_name()
    passes = {host.name: round(watchlist.days_to_visit(host, crawl), 1) for host in watched}
    ages = {int(now // DAY) - int(day): n for day, n in _named(totals, "day:").items()}
    indexed, index_bytes = _index_figures(connections) if index else (None, None)
    return Status(
        **vars(progress(totals, now)),
        indexed=indexed,
        hosts=totals.get("hosts", 0),
        hosts_with_pages=totals.get("hosts with pages", 0),
        page_bytes=totals.get("bytes", 0),
        index_bytes=index_bytes,
        median_age_days=_median(ages),
        oldest_age_days=max(ages, default=None),
        causes=dict(sorted(_named(totals, "cause:").items(), key=lambda pair: -pair[1])),
        slowest_hosts=_top({host.name: host.answer_seconds for host in watched}, _NAMED_HOSTS),
        oversized_hosts=_top({n: days for n, days in passes.items() if days > crawl.refresh_days}),
        queued={name: queue.backlog().size for name, queue in queues.items()},
        dead_letters=sum(queue.dead_letters.backlog().size for queue in queues.values()),
        rest=state.rest(now),
        reindexing=rebuild.under_way(rows) is not None,
    )


def _index_figures(connections: Connections) -> tuple[int | None, int | None]:
    try:
        return connections.index.count(), connections.index.size_bytes()
    except IndexDown:
        return None, None


def _named(totals: Mapping[str, int], prefix: str) -> dict[str, int]:
    return {name[len(prefix) :]: n for name, n in totals.items() if name.startswith(prefix)}


def _top(figures: Mapping[str, float], count: int | None = None) -> dict[str, float]:
    return dict(sorted(figures.items(), key=lambda pair: (-pair[1], pair[0]))[:count])


def _median(counts: Mapping[int, int]) -> int | None:
    left = sum(counts.values()) / 2
    for value in sorted(counts):
        if (left := left - counts[value]) <= 0:
            return value
    return None
