"""The audit log: who changed what. Each entry is an object, so that writers never conflict."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from pydantic import TypeAdapter

from otsing.admin import stored_records
from otsing.admin.installation import Installation
from otsing.admin.stored_records import Damaged
from otsing.model.row import sortable_time

FORMAT = 1
COMMAND_LINE = "the command line"  # as an author; a user's name has no spaces

_PREFIX = "console/log/"
_MAX_ACTION = 2000  # characters
_END_OF_TIME = 2**34  # keys count down to it, so that a listing begins with the latest
_READERS = 8


@dataclass(frozen=True)
class AuditEntry:
    at: float
    author: str
    action: str
    format: int = FORMAT


def record(installation: Installation, author: str, action: str) -> None:
    connections = installation.connections(index=False)
    entry = AuditEntry(connections.clock.now(), author, action[:_MAX_ACTION])
    key = f"{_PREFIX}{sortable_time(_END_OF_TIME - entry.at)}-{secrets.token_hex(4)}"
    connections.bucket.put(key, TypeAdapter(AuditEntry).dump_json(entry))


def latest(
    installation: Installation, limit: int, after: str = ""
) -> tuple[list[AuditEntry | Damaged], str | None]:
    """Some entries, the latest first, and the place to go on after, or None at the end."""
    bucket = installation.connections(index=False).bucket
    keys = bucket.keys(_PREFIX, after=_PREFIX + after, limit=limit + 1)
    with ThreadPoolExecutor(_READERS) as pool:
        read = pool.map(
            lambda key: stored_records.read(bucket, key, AuditEntry, FORMAT), keys[:limit]
        )
        entries = list(filter(None, read))
    return entries, keys[limit - 1].removeprefix(_PREFIX) if keys[limit:] else None
