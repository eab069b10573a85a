"""The three narrow interfaces that Otsing stores everything through.

`embedded` puts them on SQLite and files, `aws` on DynamoDB, SQS and S3. No product rule lives here.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from otsing.model.messages import Message
from otsing.model.row import IndexKey

PAGES_PREFIX = "pages/"
# As they are stored, named in the template and shown by `status`. "chores" is `Queues.tasks`.
QUEUE_NAMES = ("frontier", "pages", "chores")
MAX_ITEM_BYTES = 380_000  # DynamoDB's 400 KB, less room for the keys
MAX_DELAY = 900  # seconds; the longest that SQS holds a message back
MAX_RECEIVES = 5  # deliveries of a message before it becomes a dead letter


class Item(NamedTuple):
    data: str
    version: int


class IndexEntry(NamedTuple):
    key: str
    sort_key: str


@dataclass(frozen=True)
class Write:
    """Replace an item, or with no `data` delete it, if it still has `version` (0: is absent)."""

    key: str
    version: int
    data: str | None
    index_key: IndexKey | None = None
    counters: Mapping[str, int] = field(default_factory=dict)  # added only if the write succeeds


class Table(Protocol):
    """Versioned items, one sorted index over them, and one set of running totals."""

    def get(self, keys: Collection[str]) -> dict[str, Item]:
        """The items that exist, as last written."""

    def recall(self, keys: Collection[str]) -> Mapping[str, Item | None]:
        """What `get` has just found for some of these keys, once, where a read costs money.

        None is an absent item. It may be out of date, which only a write's version shows.
        """

    def put(self, writes: Sequence[Write]) -> set[str]:
        """Make each write (one a key) on its own. Returns the keys whose version had moved on."""

    def query(
        self, partition: str, *, after: str = "", before: str | None = None, limit: int
    ) -> list[IndexEntry]:
        """The first items with `after` < sort key < `before`. May lag behind the writes."""

    def totals(self) -> dict[str, int]:
        """The sum of all counters by name, without those that are zero."""

    def buffered_counters(self) -> AbstractContextManager[None]:
        """Let the store hold counters back until the block ends, where that saves it writes."""


class Delivery(NamedTuple):
    id: str
    receipt: str
    body: str
    receives: int


class Backlog(NamedTuple):
    size: int  # waiting, delayed and in flight
    oldest: float | None = None  # when the oldest not yet failed was sent, if the store knows
    ready: int = 0  # of `size`, those that could be received now


class Queue(Protocol):
    """At-least-once messages in no promised order."""

    @property
    def dead_letters(self) -> "Queue":
        """Where a message goes once it has been delivered MAX_RECEIVES times."""

    def send(self, messages: Sequence[Message]) -> None:
        """Send them all, or raise."""

    def receive(self, limit: int, visibility: float) -> list[Delivery]:
        """Up to `limit` messages, which others then do not see for `visibility` seconds."""

    def delete(self, receipts: Sequence[str]) -> None: ...

    def backlog(self) -> Backlog: ...


class Bucket(Protocol):
    """Objects by key. A change under PAGES_PREFIX sends an S3 event to the pages queue."""

    is_remote: bool  # each call waits for the network, so it pays to make several at once

    def put(self, key: str, data: bytes) -> None: ...

    def put_many(self, objects: Mapping[str, bytes]) -> None:
        """As `put` for each. If it raises, any of them may have been stored."""

    def get(self, key: str) -> bytes | None: ...

    def delete(self, key: str) -> None: ...

    def keys(self, prefix: str, *, after: str = "", limit: int) -> list[str]:
        """The first keys beyond `after` that start with `prefix`, in order."""

    def uri(self, key: str) -> str:
        """How a SQL engine names the key or prefix: a path, or an s3:// address."""


@dataclass(frozen=True)
class Queues:
    frontier: Queue  # FetchBatch messages, for the fetch function
    pages: Queue  # S3 events and ProcessPages messages, for the index function
    tasks: Queue  # the other work of the index function
    held: Queue | None = None  # on one machine: the indexing that waits for site analysis

    def by_name(self) -> dict[str, Queue]:
        return dict(zip(QUEUE_NAMES, (self.frontier, self.pages, self.tasks), strict=True))

    def is_holding(self) -> bool:
        return bool(self.held and self.held.backlog().size)
