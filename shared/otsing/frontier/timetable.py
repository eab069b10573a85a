"""When a host's next runs can start, and when the dispatcher must look at it again."""

import math
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace

from otsing.model.clock import DAY
from otsing.model.host_record import MARK_LENGTH, RUN_SECONDS, Booking, HostRecord, Mood
from otsing.model.messages import FetchBatch, Message
from otsing.model.settings import CrawlSettings
from otsing.model.url_record import UrlRecord

MAX_RUN = 50  # URLs
_MAX_BOOKINGS = 20
_ROUNDS_AHEAD = 5
_UNKNOWN_ANSWER_SECONDS = 0.5
_SLACK_SECONDS = 1  # between runs, since SQS counts whole seconds
_LOST_AFTER_SECONDS = 360
_WORTH_WAITING_SECONDS = 60  # beyond the delay; a host that asks for longer is left asleep


@dataclass(frozen=True)
class Timetable:
    crawl: CrawlSettings
    now: float
    interval: float  # seconds until the next round; 0 if one follows every run, as on a laptop
    not_before: float = 0  # when the bandwidth cap has room again

    @property
    def horizon(self) -> float:
        return self.now + max(self.interval * _ROUNDS_AHEAD, _SLACK_SECONDS)

    def pace(self, host: HostRecord) -> float:
        answer = host.answer_seconds or _UNKNOWN_ANSWER_SECONDS
        return host.delay(self.crawl) + host.slowdown + answer

    def run_size(self, host: HostRecord) -> int:
        return max(1, min(MAX_RUN, int(RUN_SECONDS / self.pace(host))))

    def free_at(self, host: HostRecord) -> float:
        """When the host can take a request that is not booked yet."""
        booked = [booking.ends_at for booking in host.bookings]
        leased = host.is_leased(self.now) and booked  # then next_at is only a worst case
        return max(self.now, self.not_before, *booked, 0 if leased else host.ready_at(self.crawl))

    def room(self, host: HostRecord) -> int:
        """How many more URLs can start before the horizon."""
        spare = (_MAX_BOOKINGS if self.interval else 1) - len(host.bookings)
        size = self.run_size(host)
        runs = (self.horizon - self.free_at(host)) / (size * self.pace(host) + _SLACK_SECONDS)
        return size * max(0, min(spare, math.floor(runs) + 1))

    def book(self, host: HostRecord, records: Sequence[UrlRecord]) -> list[tuple[Booking, Message]]:
        """Cut URLs into runs, each delayed to its slot. A host's errands need a run even so."""
        size, slot, booked = self.run_size(host), self.free_at(host), []
        runs = [records[at : at + size] for at in range(0, len(records), size)]
        if host.errands and not runs and not host.bookings and self.room(host):
            runs = [[]]
        for run in runs:
            ends_at = slot + max(len(run), 1) * self.pace(host) + _SLACK_SECONDS
            booking = Booking(
                id=uuid.uuid4().hex[:10],
                ends_at=round(ends_at, 1),
                expires_at=round(slot + _LOST_AFTER_SECONDS),
                marks="".join(record.id[:MARK_LENGTH] for record in run),
                new=sum(not record.stored for record in run),
                budgeted=bool(self.crawl.max_pages),
            )
            body = FetchBatch(
                host=host.name, id=booking.id, urls=tuple(record.url for record in run)
            )
            booked.append((booking, body.message(slot - self.now)))
            slot = ends_at
        return booked

    def after_look(self, host: HostRecord, *, has_work: bool, next_due: float) -> HostRecord:
        """The host, with its new bookings, set to wake when there is next something to do."""
        if host.bookings:
            lost_at = min(booking.expires_at for booking in host.bookings)
            running_low_at = self.free_at(host) - 1.5 * self.interval if self.interval else lost_at
            return self._busy_until(host, min(lost_at, running_low_at))
        if has_work:
            wait = host.next_at - self.now - host.delay(self.crawl)
            if wait > _WORTH_WAITING_SECONDS and not host.is_leased(self.now):
                return replace(host, mood=Mood.ASLEEP, wake_at=host.next_at)
            return self._busy_until(host, self.free_at(host) - (self.horizon - self.now))
        if host.mood is Mood.BUSY:
            return replace(host, mood=Mood.DROWSY)
        return replace(host, mood=Mood.ASLEEP, wake_at=min(next_due, self.now + DAY))

    def _busy_until(self, host: HostRecord, wake_at: float) -> HostRecord:
        # A time that has passed is left as it is: that saves a write and keeps the host's turn.
        return replace(
            host, mood=Mood.BUSY, wake_at=wake_at if wake_at > self.now else host.wake_at
        )


def without_lost(host: HostRecord, now: float) -> HostRecord:
    leased = host.lease if host.is_leased(now) else None
    kept = (each for each in host.bookings if each.expires_at > now or each.id == leased)
    return replace(host, bookings=tuple(kept))
