"""What the table knows of one host: its pace, its lease and the runs that are on their way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from otsing.model.row import Position, Row, time_place
from otsing.model.settings import CrawlSettings
from otsing.storage.rows import Change, Rows

LANE = "hosts"
RUN_SECONDS = 20  # a run is sized to take about this long
MARK_LENGTH = 8


class Mood(StrEnum):
    """A host falls asleep in two rounds, so that URLs added meanwhile are never overlooked."""

    BUSY = "busy"
    DROWSY = "drowsy"
    ASLEEP = "asleep"


@dataclass(frozen=True)
class Booking:
    """A run that was sent. A message whose booking is gone is stale, and is dropped."""

    id: str
    ends_at: float  # by estimate
    expires_at: float  # after this it counts as lost, and its URLs are sent again
    marks: str = ""  # the first MARK_LENGTH characters of each URL's page id
    new: int = 0  # how many of them may add a page
    budgeted: bool = False  # under crawl.max_pages

    def marked(self) -> Iterable[str]:
        return (self.marks[at : at + MARK_LENGTH] for at in range(0, len(self.marks), MARK_LENGTH))


@dataclass(frozen=True)
class HostRecord(Row):
    kind = "host"

    name: str
    seeded: bool = False  # it is in the default scope
    trusted_ports: tuple[int, ...] = ()  # the operator named these, so they may be private
    guest: bool = False  # it is known only because a robots.txt redirects to it
    pages: int = 0
    address: str = ""

    mood: Mood = Mood.ASLEEP
    wake_at: float = 0
    bookings: tuple[Booking, ...] = ()
    errands: tuple[str, ...] = ()  # origins whose robots.txt has redirected here

    lease: str = ""  # the booking that is being fetched
    leased_until: float = 0
    next_at: float = 0  # no request may start before this
    crawl_delay: float = 0  # from robots.txt
    slowdown: float = 0  # seconds added to the delay since the server asked for less
    silences: int = 0  # requests in a row that got no answer
    answer_seconds: float = 0  # a moving average
    cookies: tuple[str, ...] = ()

    answered_at: float = 0  # when the last request ended
    last_run_new: int = 0  # the pages that the last run added
    last_run_ended: float = 0  # by when they were all on their way to the indexer

    def delay(self, crawl: CrawlSettings) -> float:
        return max(crawl.delay, self.crawl_delay)

    def ready_at(self, crawl: CrawlSettings) -> float:
        """When the next request may start, also under a delay that has just been raised."""
        return max(self.next_at, self.answered_at + self.delay(crawl))

    def is_leased(self, now: float) -> bool:
        return self.leased_until > now

    def woken(self, now: float) -> "HostRecord":
        return self if self.mood is Mood.BUSY else replace(self, mood=Mood.BUSY, wake_at=now)

    def without(self, booking_id: str, now: float) -> "HostRecord":
        """The host after a run has ended or been dropped. With none left, it needs a look."""
        bookings = tuple(booking for booking in self.bookings if booking.id != booking_id)
        if bookings == self.bookings:
            return self
        return replace(self, bookings=bookings, wake_at=self.wake_at if bookings else now)

    def position(self) -> Position:
        return Position(LANE, f"{time_place(self.wake_at)} {self.name}")

    def tallies(self) -> Mapping[str, int]:
        return {
            "hosts": not self.guest,
            "hosts with pages": self.pages > 0,
            "pages by host": self.pages,
            "busy hosts": self.mood is not Mood.ASLEEP,
            "booked": sum(booking.new for booking in self.bookings if booking.budgeted),
        }


@dataclass(frozen=True)
class HostName(Row):
    """Lists the hosts by name, for work that must meet each once while their lane churns."""

    kind = "name"
    LANE = "host names"

    name: str

    def position(self) -> Position:
        return Position(self.LANE, self.name)


def wake(rows: Rows, names: Iterable[str], now: float) -> None:
    """Have the dispatcher look at hosts that were given work. Call it after adding the work."""
    hosts = set(names)
    known = rows.get_many(HostRecord, hosts)
    strangers = {name for name in hosts if name not in known or known[name].guest}
    enlist(rows, strangers)

    def woken(name: str) -> Change[HostRecord]:
        return lambda old: replace((old or HostRecord(name)).woken(now), guest=False)

    idle = strangers | {name for name, host in known.items() if host.mood is not Mood.BUSY}
    rows.change_many(HostRecord, {name: woken(name) for name in idle})


def enlist(rows: Rows, names: Iterable[str]) -> None:
    rows.put_missing(HostName, {name: HostName(name) for name in names})
