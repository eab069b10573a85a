"""What the table knows of one host: its crawl delay, its lease and its scheduled batches."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated

from pydantic import ConfigDict

from otsing.model.clock import is_future
from otsing.model.row import IndexKey, Row, sortable_time, stored_as
from otsing.model.settings import CrawlSettings

# The partitions of the hosts, each in the order of `wake_at`.
SCHEDULED_HOSTS = "scheduled hosts"  # active, and with batches
ACTIVE_HOSTS = "active hosts"
IDLE_HOSTS = "hosts"

BATCH_SECONDS = 20  # a fetch batch is sized to take about this long
ID_PREFIX_LENGTH = 8
_FURTHEST_PLAN = 1200  # seconds; no lease or scheduled batch reaches so far ahead


class Activity(StrEnum):
    """A host becomes idle only after two rounds of the dispatcher have found no work for it.

    The table's index lags, so a single round could miss URLs that had just been added.
    """

    ACTIVE = "busy"
    SETTLING = "drowsy"  # one round has found no work
    IDLE = "asleep"


@dataclass(frozen=True)
class ScheduledBatch:
    """A `FetchBatch` that was sent. A message that its host's row no longer lists is dropped."""

    __pydantic_config__ = ConfigDict(serialize_by_alias=True)

    id: str
    ends_at: float  # by estimate
    expires_at: float  # after this it counts as lost, and its URLs are sent again
    id_prefixes: Annotated[str, stored_as("marks")] = ""  # of its URLs' page ids, run together
    new: int = 0  # how many of its URLs may add a page

    def prefixes(self) -> Iterable[str]:
        starts = range(0, len(self.id_prefixes), ID_PREFIX_LENGTH)
        return (self.id_prefixes[at : at + ID_PREFIX_LENGTH] for at in starts)


@dataclass(frozen=True)
class HostRecord(Row):
    kind = "host"

    name: str
    seeded: bool = False  # it is in the default scope
    trusted_ports: tuple[int, ...] = ()  # the operator named these, so they may be private
    robots_only: Annotated[bool, stored_as("guest")] = False  # only a robots.txt redirect led here
    address: str = ""

    # Sums of `UrlRecord.host_counts`. They are written after the URLs' rows, so a kill can leave
    # them wrong until `frontier.recount` corrects them.
    urls: int = 0
    fetched: int = 0
    pages: int = 0
    recounted: tuple[int, int] = (0, 0)  # `fetched` and `pages` at the last recount

    activity: Annotated[Activity, stored_as("mood")] = Activity.IDLE
    wake_at: float = 0  # when the dispatcher should next read its queue
    batches: Annotated[tuple[ScheduledBatch, ...], stored_as("bookings")] = ()
    # Origins whose robots.txt redirects to this host, and is still to be fetched from it.
    robots_redirects: Annotated[tuple[str, ...], stored_as("errands")] = ()
    has_announcements: bool = False  # its `frontier.announcements.Inbox` may not be empty

    lease: str = ""  # the id of the batch that is being fetched
    leased_until: float = 0
    next_at: float = 0  # no request may start before this
    crawl_delay: float = 0  # from robots.txt
    slowdown: float = 0  # seconds added to the delay since the server asked for less
    unanswered: Annotated[int, stored_as("silences")] = 0  # requests in a row
    answer_seconds: float = 0  # a moving average
    cookies: tuple[str, ...] = ()
    next_hop: str = ""  # of a chain of redirects, to be fetched before any other URL
    lenient_until: float = 0  # libcurl has refused an answer, so they are read by `fetch.lenient`
    answered_at: float = 0  # when the last request ended
    last_batch_new: Annotated[int, stored_as("last_run_new")] = 0  # the pages that it added
    last_batch_ended: Annotated[float, stored_as("last_run_ended")] = 0

    @property
    def counts(self) -> Counter[str]:
        return Counter(urls=self.urls, fetched=self.fetched, pages=self.pages)

    @property
    def reserved(self) -> int:
        """The most pages that its scheduled batches can add."""
        return sum(batch.new for batch in self.batches)

    @property
    def needs_batch(self) -> bool:
        """Even with none of its URLs due."""
        return bool(self.robots_redirects) or self.has_announcements

    def delay(self, crawl: CrawlSettings) -> float:
        return max(crawl.delay, self.crawl_delay)

    def ready_at(self, crawl: CrawlSettings) -> float:
        """When the next request may start, also under a delay that has just been raised."""
        return max(self.next_at, self.answered_at + self.delay(crawl))

    def is_leased(self, now: float) -> bool:
        return self.leased_until > now

    def woken(self, now: float) -> "HostRecord":
        if self.activity is Activity.ACTIVE:
            return self
        return replace(self, activity=Activity.ACTIVE, wake_at=now)

    def rewound(self, now: float) -> "HostRecord":
        """Without the times that a fast clock gave it. A pause keeps its length."""
        batches = tuple(batch for batch in self.batches if batch.expires_at < now + _FURTHEST_PLAN)
        host = replace(self, batches=batches, wake_at=min(self.wake_at, now))
        latest = max(self.answered_at, self.last_batch_ended)
        if self.leased_until > now + _FURTHEST_PLAN:
            host, latest = replace(host, lease="", leased_until=0), self.leased_until
        if not is_future(latest, now):
            return host
        return replace(
            host,
            next_at=self.next_at - (latest - now),
            answered_at=min(self.answered_at, now),
            last_batch_ended=min(self.last_batch_ended, now),
            lenient_until=0,
        )

    def with_counts_added(self, change: Counter[str], now: float) -> "HostRecord":
        """A count that falls wakes the host, since a budget may have held URLs back."""
        return replace(
            self.woken(now) if min(change.values(), default=0) < 0 else self,
            urls=self.urls + change["urls"],
            fetched=self.fetched + change["fetched"],
            pages=self.pages + change["pages"],
        )

    def without_batch(self, batch_id: str, now: float) -> "HostRecord":
        """After a batch has ended or been dropped. With none left, the host is due at once."""
        batches = tuple(batch for batch in self.batches if batch.id != batch_id)
        if batches == self.batches:
            return self
        return replace(self, batches=batches, wake_at=self.wake_at if batches else now)

    def without_lost_batches(self, now: float) -> "HostRecord":
        leased = self.lease if self.is_leased(now) else None
        kept = (each for each in self.batches if each.expires_at > now or each.id == leased)
        return replace(self, batches=tuple(kept))

    def index_key(self) -> IndexKey:
        waiting = IDLE_HOSTS if self.activity is Activity.IDLE else ACTIVE_HOSTS
        partition = SCHEDULED_HOSTS if self.batches else waiting
        return IndexKey(partition, f"{sortable_time(self.wake_at)} {self.name}")

    def counters(self) -> Mapping[str, int]:
        return {
            "hosts": not self.robots_only,
            "hosts with pages": self.pages > 0,
            "pages by host": self.pages,
            "urls by host": self.urls,
        }


@dataclass(frozen=True)
class HostName(Row):
    """Lists the hosts by name. A scan of `HostRecord` could miss some, since they keep moving."""

    kind = "name"
    PARTITION = "host names"

    name: str

    def index_key(self) -> IndexKey:
        return IndexKey(self.PARTITION, self.name)
