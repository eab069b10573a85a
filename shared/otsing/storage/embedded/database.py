"""The one SQLite file behind the embedded table and queues."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from otsing.model.errors import NewerFormat
from otsing.storage.embedded import disk

FORMAT = 1
# `lane` and `place` are an item's `IndexKey`: its partition and its sort key.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE items (
    key TEXT PRIMARY KEY, version INTEGER NOT NULL, data TEXT NOT NULL, lane TEXT, place TEXT
);
CREATE INDEX lanes ON items (lane, place, key) WHERE lane IS NOT NULL;
CREATE TABLE totals (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, queue TEXT NOT NULL, body TEXT NOT NULL,
    sent_at REAL NOT NULL, visible_at REAL NOT NULL, receives INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX visible ON messages (queue, visible_at);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Database:
    """One connection, which a process's threads take in turn."""

    def __init__(self, path: Path, *, synced: bool = False) -> None:
        """Unless each commit is `synced`, a power cut may undo the last ones, whole."""
        disk.make_private_folder(path.parent)
        self._lock = threading.Lock()
        self._connection = sqlite3.connect(
            path, timeout=60, isolation_level=None, check_same_thread=False
        )
        for ending in ("", "-wal", "-shm"):  # SQLite gives new ones the first one's mode
            disk.make_private(path.with_name(path.name + ending))
        with FileLock(path.with_suffix(".lock")):
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
            [(found,)] = self.read("PRAGMA user_version")
            if found > FORMAT:
                raise NewerFormat(str(path), found)
            if not found:
                self._connection.executescript(_SCHEMA)

    def read(self, sql: str, arguments: Sequence[object] = ()) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, arguments).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()
