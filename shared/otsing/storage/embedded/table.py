"""The table on SQLite. A call to `put`, with its counters, is one transaction."""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext

from otsing.storage import MAX_ITEM_BYTES, IndexEntry, Item, Write
from otsing.storage.embedded.database import Database

_LAST_SORT_KEY = "\U0010ffff"


class SqliteTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, keys: Collection[str]) -> dict[str, Item]:
        rows = self._database.read(
            "SELECT key, data, version FROM items WHERE key IN (SELECT value FROM json_each(?))",
            [json.dumps(list(keys))],
        )
        return {key: Item(data, version) for key, data, version in rows}

    def recall(self, keys: Collection[str]) -> dict[str, Item | None]:
        return {}

    def put(self, writes: Sequence[Write]) -> set[str]:
        lost: set[str] = set()
        if not writes:
            return lost
        counters: Counter[str] = Counter()
        with self._database.transaction() as connection:
            for write in writes:
                if _apply(connection, write):
                    counters.update(write.counters)
                else:
                    lost.add(write.key)
            connection.executemany(
                "INSERT INTO totals VALUES (?, ?)"
                " ON CONFLICT DO UPDATE SET value = value + excluded.value",
                counters.items(),
            )
        return lost

    def query(
        self, partition: str, *, after: str = "", before: str | None = None, limit: int
    ) -> list[IndexEntry]:
        rows = self._database.read(
            "SELECT key, place FROM items WHERE lane = ? AND place > ? AND place < ?"
            " ORDER BY place LIMIT ?",
            [partition, after, _LAST_SORT_KEY if before is None else before, limit],
        )
        return [IndexEntry(*row) for row in rows]

    def totals(self) -> dict[str, int]:
        return dict(self._database.read("SELECT name, value FROM totals WHERE value != 0"))

    def buffered_counters(self) -> AbstractContextManager[None]:
        return nullcontext()


def _apply(connection: sqlite3.Connection, write: Write) -> bool:
    found = connection.execute("SELECT version FROM items WHERE key = ?", [write.key]).fetchone()
    if write.version != (found[0] if found else 0):
        return False
    if write.data is None:
        connection.execute("DELETE FROM items WHERE key = ?", [write.key])
    elif len(write.data.encode()) > MAX_ITEM_BYTES:
        raise ValueError(f"The item {write.key} is larger than {MAX_ITEM_BYTES} bytes.")
    else:
        # A new item starts from the time, so that it cannot pass for a deleted one of its name.
        version = (write.version or time.time_ns()) + 1
        connection.execute(
            "INSERT INTO items VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
            " (version, data, lane, place) ="
            " (excluded.version, excluded.data, excluded.lane, excluded.place)",
            [write.key, version, write.data, *(write.index_key or (None, None))],
        )
    return True
