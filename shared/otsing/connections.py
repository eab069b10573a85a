"""One installation's stores and index.

Only the handlers and `admin` hold this. They give each step the parts that it uses.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from otsing.model.clock import Clock
from otsing.storage import QUEUE_NAMES, Bucket, Queues, Table, identity
from otsing.storage.log import Log, NoLog
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows

if TYPE_CHECKING:
    from otsing.index.index import PageIndex
    from otsing.storage.aws.clients import Clients

DEFAULT_INDEX_PREFIX = "otsing"
# In a data folder.
DATABASE_FILE = "otsing.db"
STORE_FOLDER = "store"

Address = str | Callable[[], str]
"""OpenSearch's URL, or what gives the current one of a server that may be started anew."""


@dataclass(frozen=True)
class Connections:
    table: Table
    bucket: Bucket
    queues: Queues
    opensearch_url: Address
    index_prefix: str = DEFAULT_INDEX_PREFIX
    clock: Clock = field(default_factory=Clock)
    search_log: Log = field(default_factory=NoLog)

    @property
    def rows(self) -> Rows:
        return Rows(self.table)

    @property
    def pages(self) -> PageStore:
        return PageStore(self.bucket)

    @cached_property
    def index(self) -> "PageIndex":
        from otsing.index.index import PageIndex  # the fetch function ships without it

        owner = cache(lambda: identity.read(self.rows).id)
        return PageIndex.connect(self.opensearch_url, self.index_prefix, self.bucket, owner)


def embedded(
    folder: Path,
    opensearch_url: Address,
    index_prefix: str = DEFAULT_INDEX_PREFIX,
    clock: Clock | None = None,
    *,
    synced: bool = False,
    read_only: bool = False,
) -> Connections:
    """On SQLite and files, in a data folder.

    `synced` is for an operator's changes. A crawl's own rows are not worth a wait for the disk
    each: what a power cut undoes of them is done again. With `read_only`, opening changes nothing,
    and the table refuses writes.
    """
    from otsing.storage.embedded.bucket import FileBucket
    from otsing.storage.embedded.database import Database
    from otsing.storage.embedded.log import FileLog
    from otsing.storage.embedded.queue import SqliteQueue
    from otsing.storage.embedded.table import SqliteTable

    clock = clock or Clock()
    database = Database(folder / DATABASE_FILE, synced=synced, read_only=read_only)
    names = (*QUEUE_NAMES, "chores-held")
    queues = Queues(*(SqliteQueue(database, name, clock.now) for name in names))
    bucket = FileBucket(folder / STORE_FOLDER, queues.pages, read_only=read_only)
    table = SqliteTable(database)
    search_log = NoLog() if read_only else FileLog(folder / "search-log")
    return Connections(table, bucket, queues, opensearch_url, index_prefix, clock, search_log)


def on_aws(environ: Mapping[str, str], clients: "Clients | None" = None) -> Connections:
    """From the variables that the template gives a function. Nothing is contacted yet."""
    from otsing.storage.aws.bucket import S3Bucket
    from otsing.storage.aws.clients import Clients
    from otsing.storage.aws.log import CloudWatchLog
    from otsing.storage.aws.queue import SqsQueue
    from otsing.storage.aws.table import DynamoTable

    clients = clients or Clients()

    def variable(name: str) -> str:
        return environ.get(f"OTSING_{name.upper()}", "")

    queues = (
        SqsQueue(clients, variable(f"{name}_queue"), variable(f"{name}_dead_queue"))
        for name in QUEUE_NAMES
    )
    return Connections(
        DynamoTable(clients, variable("table")),
        S3Bucket(clients, variable("bucket")),
        Queues(*queues),
        variable("opensearch_url"),
        variable("index") or DEFAULT_INDEX_PREFIX,
        search_log=CloudWatchLog(clients, variable("search_log")),
    )
