"""Records on their way to the index. Messages name them by their ids, as they name pages."""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256

from otsing.model.gate import Blocks
from otsing.model.messages import IndexPages
from otsing.model.record import Record
from otsing.model.row import Row
from otsing.model.settings import Settings
from otsing.storage import Queue, blocks
from otsing.storage.rows import Rows

_ID = "main"
_LISTED = 10_000


@dataclass(frozen=True)
class IndexedUnder(Row):
    """A digest of all else that the records' entries in the index depend on."""

    kind = "records-indexed"

    digest: str


def ids(rows: Rows, *, after: str = "", limit: int) -> list[str]:
    return [
        entry.sort_key for entry in rows.table.query(Record.PARTITION, after=after, limit=limit)
    ]


def follow(rows: Rows, tasks: Queue, settings: Settings, model_id: str) -> None:
    """Have the records indexed again after a change of the logins, blocks, fields or model."""
    if not ids(rows, limit=1):
        return
    state = (settings.logins, settings.fields, model_id, _digest(blocks.in_force(rows)))
    current = IndexedUnder(sha256(repr(state).encode()).hexdigest())
    if rows.get(IndexedUnder, _ID) != current:
        after = ""
        while some := ids(rows, after=after, limit=_LISTED):
            tasks.send(IndexPages.messages(some))
            after = some[-1]
        rows.put(_ID, current)


@lru_cache(maxsize=1)
def _digest(blocked: Blocks) -> str:
    targets = [sorted(each) for each in (blocked.sites, blocked.pages, blocked.prefixes)]
    return sha256(repr(targets).encode()).hexdigest()
