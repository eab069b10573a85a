"""The state of an installation, from running totals: it costs the same at any size."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from otsing.admin.attention import Unread, notices
from otsing.admin.installation import Installation
from otsing.connections import Connections, embedded
from otsing.frontier import holds, watchlist
from otsing.model.clock import DAY
from otsing.model.errors import IndexDown
from otsing.model.record import Record
from otsing.model.url_record import count_due, totals_under
from otsing.process import outage, rebuild
from otsing.render.hosts import scripted
from otsing.semantic import embeddings
from otsing.storage import control

_NAMED_HOSTS = 5


@dataclass(frozen=True)
class CrawlProgress:
    known: int
    due: int
    stored: int
    queued: int  # messages that wait for the index function
    to_embed: int
    index_fault: str | None


@dataclass(frozen=True)
class Status:
    """Its fields are the keys of `otsing status --json`."""

    known: int
    due: int
    stored: int
    records: int
    indexed: int | None  # with duplicates and records; None if the index does not answer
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
    index_fault: str | None  # why the index takes no pages now
    reindexing: bool
    awaiting_analysis: bool  # some stored pages enter the index only after site analysis
    embedded: int  # pages that have vectors for semantic search
    to_embed: int
    unread: Unread
    scripted_hosts: Sequence[str]  # the first of those whose pages need a browser
    held: int  # pages that were refused, and stay because their neighbours were refused too
    failing_logins: Mapping[str, int]  # by prefix, the URLs that it fails at
    notices: Sequence[str]  # what needs attention, and what to do about it


def progress(installation: Installation) -> CrawlProgress:
    connections = installation.connections(index=False)
    totals, queues = connections.table.totals(), connections.queues
    return CrawlProgress(
        totals.get("known", 0),
        count_due(totals, connections.clock.now()),
        totals.get("stored", 0),
        queues.pages.backlog().size + queues.tasks.backlog().size,
        totals.get(embeddings.WAITING, 0),
        _index_fault(connections),
    )


def of_installation(installation: Installation) -> tuple[Status, IndexDown | None]:
    """And the outage, if the index does not answer. One that does not exist yet has all zeros."""
    if not installation.exists:
        with tempfile.TemporaryDirectory() as empty:
            return replace(status(embedded(Path(empty), ""), index=False), indexed=0), None
    try:
        return status(installation.connections()), None
    except IndexDown as error:
        return status(installation.connections(index=False), index=False), error


def status(connections: Connections, *, index: bool = True) -> Status:
    rows, now, totals = connections.rows, connections.clock.now(), connections.table.totals()
    state, watched = control.read(rows), watchlist.watched(rows)
    crawl, queues = state.settings.crawl, connections.queues.by_name()
    passes = {host.name: round(watchlist.days_to_visit(host, crawl), 1) for host in watched}
    ages = {int(now // DAY) - int(day): n for day, n in totals_under("day:", totals).items()}
    indexed, index_bytes = _index_figures(connections) if index else (None, None)
    return Status(
        known=totals.get("known", 0),
        due=count_due(totals, now),
        stored=totals.get("stored", 0),
        records=totals.get(Record.PARTITION, 0),
        indexed=indexed,
        hosts=totals.get("hosts", 0),
        hosts_with_pages=totals.get("hosts with pages", 0),
        page_bytes=totals.get("bytes", 0),
        index_bytes=index_bytes,
        median_age_days=_median(ages),
        oldest_age_days=max(ages, default=None),
        causes=dict(sorted(totals_under("cause:", totals).items(), key=lambda pair: -pair[1])),
        slowest_hosts=_top({host.name: host.answer_seconds for host in watched}, _NAMED_HOSTS),
        oversized_hosts=_top({n: days for n, days in passes.items() if days > crawl.refresh_days}),
        queued={name: queue.backlog().size for name, queue in queues.items()},
        dead_letters=sum(queue.dead_letters.backlog().size for queue in queues.values()),
        rest=state.pause(now),
        index_fault=_index_fault(connections),
        reindexing=rebuild.under_way(rows) is not None,
        awaiting_analysis=connections.queues.is_holding(),
        embedded=totals.get(embeddings.EMBEDDED, 0),
        to_embed=totals.get(embeddings.WAITING, 0),
        unread=Unread.of(totals),
        scripted_hosts=scripted(rows),
        held=totals.get("held", 0),
        failing_logins={x.url: n for x, n in holds.failing_logins(state.settings, totals).items()},
        notices=[notice.text for notice in notices(rows, state.settings, totals, now)],
    )


def _index_fault(connections: Connections) -> str | None:
    ongoing = outage.current(connections.rows, connections.clock.now())
    return ongoing.cause if ongoing else None


def _index_figures(connections: Connections) -> tuple[int | None, int | None]:
    try:
        return connections.index.unrestricted().count(), connections.index.size_bytes()
    except IndexDown:
        return None, None


def _top(figures: Mapping[str, float], count: int | None = None) -> dict[str, float]:
    return dict(sorted(figures.items(), key=lambda pair: (-pair[1], pair[0]))[:count])


def _median(counts: Mapping[int, int]) -> int | None:
    left = sum(counts.values()) / 2
    for value in sorted(counts):
        if (left := left - counts[value]) <= 0:
            return value
    return None
