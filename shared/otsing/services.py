"""One installation's connections. Handlers take from here what each step needs."""

import os
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from otsing.model.clock import Clock
from otsing.storage import Bucket, Queue, Table
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows

if TYPE_CHECKING:
    from otsing.index.index import PageIndex

DEFAULT_INDEX_PREFIX = "otsing"


@dataclass(frozen=True)
class Queues:
    frontier: Queue  # runs to fetch
    pages: Queue  # S3 events, and Harvest
    chores: Queue  # the other work of the index function


@dataclass(frozen=True)
class Services:
    table: Table
    bucket: Bucket
    queues: Queues
    opensearch_url: str
    index_prefix: str = DEFAULT_INDEX_PREFIX
    clock: Clock = field(default_factory=Clock)

    @property
    def rows(self) -> Rows:
        return Rows(self.table)

    @property
    def pages(self) -> PageStore:
        return PageStore(self.bucket)

    @cached_property
    def index(self) -> "PageIndex":
        from otsing.index.index import PageIndex  # the fetch function ships without it

        return PageIndex.connect(self.opensearch_url, self.index_prefix)


def embedded(
    folder: Path,
    opensearch_url: str,
    index_prefix: str = DEFAULT_INDEX_PREFIX,
    clock: Clock | None = None,
) -> Services:
    from otsing.storage.embedded.bucket import FileBucket
    from otsing.storage.embedded.database import Database
    from otsing.storage.embedded.queue import SqliteQueue
    from otsing.storage.embedded.table import SqliteTable

    clock = clock or Clock()
    database = Database(folder / "otsing.db")
    queues = Queues(
        *(SqliteQueue(database, name, clock.now) for name in ("frontier", "pages", "chores"))
    )
    bucket = FileBucket(folder / "store", queues.pages)
    return Services(SqliteTable(database), bucket, queues, opensearch_url, index_prefix, clock)


def for_invocation(context: object) -> Services:
    """The services that the local runtime put on the Lambda context, or else the stack's own."""
    services: Services | None = getattr(context, "services", None)
    return services or _deployed()


@cache
def _deployed() -> Services:
    from otsing.storage.aws.wiring import services_from

    return services_from(os.environ)
