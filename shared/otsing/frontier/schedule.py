"""When a host's next fetch batches can start, and when the dispatcher must return to it."""

import math
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace

from otsing.model.clock import DAY
from otsing.model.host_record import (
    BATCH_SECONDS,
    ID_PREFIX_LENGTH,
    Activity,
    HostRecord,
    ScheduledBatch,
)
from otsing.model.messages import FetchBatch, Message
from otsing.model.settings import CrawlSettings
from otsing.model.url_record import UrlRecord

MAX_BATCH = 50  # URLs
_MAX_BATCHES = 20  # of one host, scheduled at a time
_ROUNDS_AHEAD = 5
_UNKNOWN_ANSWER_SECONDS = 0.5
_SLACK_SECONDS = 1  # between batches, since SQS counts whole seconds
_LOST_AFTER_SECONDS = 360
_WORTH_WAITING_SECONDS = 60  # beyond the delay; a host that asks for a longer pause becomes idle


@dataclass(frozen=True)
class Schedule:
    crawl: CrawlSettings
    now: float
    interval: float  # seconds until the next round; 0 if one follows the end of every batch
    not_before: float = 0  # when the bandwidth cap has room again

    def room(self, host: HostRecord) -> int:
        """How many more URLs can start before the horizon."""
        spare = (_MAX_BATCHES if self.interval else 1) - len(host.batches)
        size = self._batch_size(host)
        batch_seconds = size * self._seconds_per_url(host) + _SLACK_SECONDS
        batches = (self._horizon - self._free_at(host)) / batch_seconds
        return size * max(0, min(spare, math.floor(batches) + 1))

    def batches(
        self, host: HostRecord, records: Sequence[UrlRecord]
    ) -> list[tuple[ScheduledBatch, Message]]:
        """Cut URLs into batches, each delayed until the host is expected to be free."""
        size, start, scheduled = self._batch_size(host), self._free_at(host), []
        groups = [records[at : at + size] for at in range(0, len(records), size)]
        if host.robots_redirects and not groups and not host.batches and self.room(host):
            groups = [[]]  # a batch with no URLs still fetches those robots.txt files
        for group in groups:
            ends_at = start + max(len(group), 1) * self._seconds_per_url(host) + _SLACK_SECONDS
            batch = ScheduledBatch(
                id=uuid.uuid4().hex[:10],
                ends_at=round(ends_at, 1),
                expires_at=round(start + _LOST_AFTER_SECONDS),
                id_prefixes="".join(record.id[:ID_PREFIX_LENGTH] for record in group),
                new=sum(not record.stored for record in group),
            )
            body = FetchBatch(host=host.name, id=batch.id, urls=tuple(each.url for each in group))
            scheduled.append((batch, body.message(start - self.now)))
            start = ends_at
        return scheduled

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

    def _seconds_per_url(self, host: HostRecord) -> float:
        answer = host.answer_seconds or _UNKNOWN_ANSWER_SECONDS
        return host.delay(self.crawl) + host.slowdown + answer

    def _batch_size(self, host: HostRecord) -> int:
        return max(1, min(MAX_BATCH, int(BATCH_SECONDS / self._seconds_per_url(host))))

    def _free_at(self, host: HostRecord) -> float:
        """When the host can take a request that is not scheduled yet."""
        ends = [batch.ends_at for batch in host.batches]
        leased = host.is_leased(self.now) and ends  # then `next_at` is only a worst case
        return max(self.now, self.not_before, *ends, 0 if leased else host.ready_at(self.crawl))

    def _active_until(self, host: HostRecord, wake_at: float) -> HostRecord:
        # A `wake_at` in the past is kept: that saves a write, and the host's place in the order.
        wake_at = wake_at if wake_at > self.now else host.wake_at
        return replace(host, activity=Activity.ACTIVE, wake_at=wake_at)
