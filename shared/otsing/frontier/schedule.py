"""When a host's next fetch batches can start, and when the dispatcher must return to it."""

import math
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from otsing.model.clock import DAY
from otsing.model.host_record import (
    BATCH_SECONDS,
    ID_PREFIX_LENGTH,
    Activity,
    HostRecord,
    ScheduledBatch,
)
from otsing.model.messages import FetchBatch
from otsing.model.settings import CrawlSettings
from otsing.model.url_record import UrlRecord

MAX_BATCH = 50  # URLs
_MAX_BATCHES = 20  # of one host, scheduled at a time
_ROUNDS_AHEAD = 5
# Beyond so many batches a host is scheduled only two rounds ahead, which keeps its row small.
_FEW_BATCHES, _FEW_ROUNDS = 5, 2
_STORING_SECONDS = 0.1  # for a page on AWS; a delay that is longer hides it
_UNKNOWN_ANSWER_SECONDS = 0.5
_SLACK_SECONDS = 1  # between batches, since SQS counts whole seconds
_LOST_AFTER_SECONDS = 360
_WORTH_WAITING_SECONDS = 60  # beyond the delay; a host that asks for a longer pause becomes idle


@dataclass(frozen=True)
class Draft:
    """A batch that has no start yet."""

    host: HostRecord
    records: Sequence[UrlRecord]
    rest: Sequence[UrlRecord]  # for the host's later batches
    earliest: float
    busy_seconds: float  # until its last answer
    period: float  # until the host's next batch can start

    @property
    def new(self) -> int:
        return sum(not record.stored for record in self.records)

    @cached_property
    def url_bytes(self) -> int:
        return sum(len(record.url) for record in self.records)

    def starting_at(self, start: float) -> tuple[ScheduledBatch, FetchBatch]:
        """What the host's row is to list, and what its fetcher is to be sent."""
        batch = ScheduledBatch(
            id=uuid.uuid4().hex[:10],
            ends_at=round(start + self.period, 1),
            expires_at=round(start + _LOST_AFTER_SECONDS),
            id_prefixes="".join(record.id[:ID_PREFIX_LENGTH] for record in self.records),
            new=self.new,
        )
        urls = tuple(record.url for record in self.records)
        return batch, FetchBatch(host=self.host.name, id=batch.id, urls=urls)


@dataclass(frozen=True)
class Schedule:
    crawl: CrawlSettings
    now: float
    interval: float  # seconds until the next round; 0 if one follows the end of every batch
    not_before: float = 0  # when the bandwidth cap has room again

    def room(self, host: HostRecord) -> int:
        """How many more URLs can start before the horizon."""
        size, free_at = self.batch_size(host), self._free_at(host)

        def before(time: float, most: int) -> int:
            starting = math.floor((time - free_at) / self._period(host, size)) + 1
            return min(starting, most - len(host.batches))

        if not self.interval:
            return size * max(0, before(self._horizon, 1))
        soon = self.now + _FEW_ROUNDS * self.interval
        return size * max(0, before(self._horizon, _FEW_BATCHES), before(soon, _MAX_BATCHES))

    def batch_size(self, host: HostRecord) -> int:
        return max(1, min(MAX_BATCH, int(BATCH_SECONDS / self._seconds_per_url(host))))

    def busy_seconds(self, host: HostRecord, urls: int) -> float:
        """How long a batch keeps its fetcher, which does not wait out the last delay."""
        return max(urls - 1, 0) * self._seconds_per_url(host) + _answer_seconds(host)

    def first_draft(self, host: HostRecord, records: Sequence[UrlRecord]) -> Draft | None:
        is_needed = host.needs_batch and not host.batches and self.room(host)
        return self._draft(host, records, self._free_at(host)) if records or is_needed else None

    def next_draft(self, last: Draft, booked: ScheduledBatch) -> Draft | None:
        return self._draft(last.host, last.rest, booked.ends_at) if last.rest else None

    def after_round(self, host: HostRecord, *, has_work: bool, next_due: float) -> HostRecord:
        """The host, with its new batches, set to wake when there is next something to do."""
        if host.batches:
            lost_at = min(batch.expires_at for batch in host.batches)
            low_at = self._free_at(host) - 1.5 * self.interval if self.interval else lost_at
            return self._active_until(host, min(lost_at, low_at))
        if has_work:
            wait = host.next_at - self.now - host.delay(self.crawl)
            if wait > _WORTH_WAITING_SECONDS and not host.is_leased(self.now):
                return replace(host, activity=Activity.IDLE, wake_at=host.next_at)
            return self._active_until(host, self._free_at(host) - (self._horizon - self.now))
        if host.activity is Activity.ACTIVE:
            return replace(host, activity=Activity.SETTLING)
        return replace(host, activity=Activity.IDLE, wake_at=min(next_due, self.now + DAY))

    @property
    def _horizon(self) -> float:
        """The latest time at which a batch that is sent in this round may start."""
        return self.now + max(self.interval * _ROUNDS_AHEAD, _SLACK_SECONDS)

    def _draft(self, host: HostRecord, records: Sequence[UrlRecord], earliest: float) -> Draft:
        size = min(len(records), self.batch_size(host))
        busy, period = self.busy_seconds(host, size), self._period(host, max(size, 1))
        return Draft(host, records[:size], records[size:], earliest, busy, period)

    def _period(self, host: HostRecord, urls: int) -> float:
        return urls * self._seconds_per_url(host) + _SLACK_SECONDS

    def _seconds_per_url(self, host: HostRecord) -> float:
        pause = max(host.delay(self.crawl) + host.slowdown, self.interval and _STORING_SECONDS)
        return pause + _answer_seconds(host)

    def _free_at(self, host: HostRecord) -> float:
        """When the host can take a request that is not scheduled yet."""
        ends = [batch.ends_at for batch in host.batches]
        leased = host.is_leased(self.now) and ends  # then `next_at` is only a worst case
        return max(self.now, self.not_before, *ends, 0 if leased else host.ready_at(self.crawl))

    def _active_until(self, host: HostRecord, wake_at: float) -> HostRecord:
        # If it is due already, its `wake_at` is its place among the hosts that are.
        wake_at = wake_at if wake_at > self.now else host.wake_at
        return replace(host, activity=Activity.ACTIVE, wake_at=wake_at)


def _answer_seconds(host: HostRecord) -> float:
    return host.answer_seconds or _UNKNOWN_ANSWER_SECONDS
