"""The lease on a host, which alone decides who may send it a request."""

from dataclasses import replace

from otsing.connections import Connections
from otsing.model import host_record
from otsing.model.host_record import RUN_SECONDS, HostRecord
from otsing.model.messages import FetchBatch
from otsing.model.settings import CrawlSettings
from otsing.storage.rows import Change, Rows

PATIENCE = 10  # seconds that a fetcher waits for a lease, a slot or a seat
STARTING_SECONDS = RUN_SECONDS + PATIENCE  # a lease's requests all start within this time
_SPARE_SECONDS = 10
_POLL_SECONDS = 0.25


def take(connections: Connections, run: FetchBatch, crawl: CrawlSettings) -> HostRecord | None:
    """Lease the host for a run. A run that is stale, doubled or too early is dropped."""
    rows, clock = connections.rows, connections.clock
    deadline = clock.now() + PATIENCE
    taken: HostRecord | None = None

    def lease(old: HostRecord | None) -> HostRecord | None:
        nonlocal taken
        now, taken = clock.now(), None
        if not old or not _awaits(old, run, now):
            return old
        if old.is_leased(now) and now < deadline:
            return old
        if old.is_leased(now) or old.ready_at(crawl) > deadline:
            return old.without(run.id, now)
        until = now + STARTING_SECONDS + crawl.timeout + _SPARE_SECONDS
        taken = replace(old, lease=run.id, leased_until=until)
        # Should we be killed, this keeps the delay after the last request that we could make.
        return replace(taken, next_at=until + old.delay(crawl))

    while (host := rows.change(HostRecord, run.host, lease)) and _awaits(host, run, clock.now()):
        clock.sleep(_POLL_SECONDS)
    return taken


def release(rows: Rows, held: HostRecord, gained: int, now: float) -> HostRecord:
    """End the run, and record what it has learnt of the host."""

    def released(old: HostRecord | None) -> HostRecord:
        host = replace(old or held, pages=(old or held).pages + gained)
        if host.lease != held.lease:
            return host  # the lease ran out, and is another's now
        return replace(
            host.without(held.lease, now),
            lease="",
            leased_until=0,
            last_run_ended=now,
            **{name: getattr(held, name) for name in _LEARNT},
        )

    return rows.change(HostRecord, held.name, released) or held


def drop(rows: Rows, run: FetchBatch, now: float) -> None:
    rows.change(
        HostRecord,
        run.host,
        lambda old: old.without(run.id, now) if old and _awaits(old, run, now) else old,
    )


def void_all(rows: Rows, crawl: CrawlSettings, now: float) -> None:
    """Cancel every lease and booking. Only for a runtime that knows that no fetcher is alive."""

    def voided(old: HostRecord | None) -> HostRecord | None:
        if not old:
            return None
        host = replace(old, bookings=(), wake_at=now, lease="", leased_until=0)
        return replace(host, next_at=now + old.delay(crawl)) if old.lease else host

    hosts = rows.walk(HostRecord, host_record.LANE)
    changes: dict[str, Change[HostRecord]] = {
        host.name: voided for host in hosts if host.bookings or host.lease
    }
    rows.change_many(HostRecord, changes)


_LEARNT = (
    "address",
    "next_at",
    "crawl_delay",
    "slowdown",
    "silences",
    "answer_seconds",
    "cookies",
    "answered_at",
    "last_run_new",
)


def _awaits(host: HostRecord, run: FetchBatch, now: float) -> bool:
    """Whether the run is booked and nobody is fetching it."""
    started = host.lease == run.id and host.is_leased(now)
    return not started and any(booking.id == run.id for booking in host.bookings)
