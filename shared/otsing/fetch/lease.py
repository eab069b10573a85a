"""The lease on a host, which alone decides who may send it a request."""

from collections import Counter
from dataclasses import replace
from functools import partial

from otsing.frontier import hosts
from otsing.model.clock import Clock
from otsing.model.host_record import BATCH_SECONDS, HostRecord
from otsing.model.messages import FetchBatch
from otsing.model.settings import CrawlSettings
from otsing.storage.rows import Rows

MAX_WAIT = 10  # seconds that a fetcher waits for a lease, for the delay or for a connection
STARTING_SECONDS = BATCH_SECONDS + MAX_WAIT  # a lease's requests all start within this time
_SPARE_SECONDS = 10
_POLL_SECONDS = 0.25

# The fields of the host's row that only the holder of its lease changes.
_HOLDERS_FIELDS = (
    "address",
    "next_at",
    "crawl_delay",
    "slowdown",
    "unanswered",
    "answer_seconds",
    "cookies",
    "answered_at",
    "last_batch_new",
)


def take(rows: Rows, batch: FetchBatch, crawl: CrawlSettings, clock: Clock) -> HostRecord | None:
    """Lease the host for a batch. One that is stale, delivered twice or too early is dropped."""
    give_up_at = clock.now() + MAX_WAIT

    def leased(now: float, old: HostRecord | None) -> HostRecord | None:
        if not old or not _is_waiting(old, batch, now) or (old.is_leased(now) and now < give_up_at):
            return old
        if old.is_leased(now) or old.ready_at(crawl) > give_up_at:
            return old.without_batch(batch.id, now)
        until = now + STARTING_SECONDS + crawl.timeout + _SPARE_SECONDS
        # Should we be killed, `next_at` keeps the delay after the last request that we could make.
        return replace(old, lease=batch.id, leased_until=until, next_at=until + old.delay(crawl))

    while True:
        now = clock.now()
        [(old, new)] = rows.update_many(HostRecord, {batch.host: partial(leased, now)}).values()
        if old and new and new.leased_until != old.leased_until:
            return replace(new, next_at=old.next_at)
        if not (new and _is_waiting(new, batch, now)):
            return None
        clock.sleep(_POLL_SECONDS)


def release(rows: Rows, held: HostRecord, counts: Counter[str], now: float) -> HostRecord:
    """End the batch, and store what it has learnt of the host and changed in its counts."""

    def released(old: HostRecord | None) -> HostRecord:
        host = (old or held).with_counts_added(counts, now)
        if host.lease != held.lease:
            return host  # the lease ran out, and another fetcher has it now
        return replace(
            host.without_batch(held.lease, now),
            lease="",
            leased_until=0,
            last_batch_ended=now,
            **{name: getattr(held, name) for name in _HOLDERS_FIELDS},
        )

    return rows.change(HostRecord, held.name, released) or held


def drop(rows: Rows, batch: FetchBatch, now: float) -> None:
    rows.change(
        HostRecord,
        batch.host,
        lambda old: (
            old.without_batch(batch.id, now) if old and _is_waiting(old, batch, now) else old
        ),
    )


def cancel_all(rows: Rows, crawl: CrawlSettings, now: float) -> None:
    """Cancel every lease and batch. Only for a runtime that knows that no fetcher is alive."""

    def cancelled(old: HostRecord | None) -> HostRecord | None:
        if not old:
            return None
        host = replace(old, batches=(), wake_at=now, lease="", leased_until=0)
        return replace(host, next_at=now + old.delay(crawl)) if old.lease else host

    names = [host.name for host in hosts.active(rows) if host.batches or host.lease]
    rows.change_many(HostRecord, dict.fromkeys(names, cancelled))


def _is_waiting(host: HostRecord, batch: FetchBatch, now: float) -> bool:
    """Whether the batch is scheduled and nobody is fetching it."""
    started = host.lease == batch.id and host.is_leased(now)
    return not started and any(scheduled.id == batch.id for scheduled in host.batches)
