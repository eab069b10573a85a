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
# 32 MB. Keys are hashes, so each row changes a page of its own, and a shorter log saves few writes.
_CHECKPOINT_PAGES = 8000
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

    def __init__(self, path: Path, *, synced: bool = False, read_only: bool = False) -> None:
        """Unless each commit is `synced`, a power cut may undo the last ones, whole."""
        if not read_only:
            disk.make_private_folder(path.parent)
        self._path, self._lock = path, threading.Lock()
        self._connection = sqlite3.connect(
            path, timeout=60, isolation_level=None, check_same_thread=False
        )
        if read_only:
            self._connection.execute("PRAGMA query_only = ON")
            self._format()
            return
        for ending in ("", "-wal", "-shm"):  # SQLite gives new ones the first one's mode
            disk.make_private(path.with_name(path.name + ending))
        with FileLock(path.with_suffix(".lock")):
            self._connection.execute("PRAGMA journal_mode = WAL")
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
            self._connection.execute(f"PRAGMA wal_autocheckpoint = {_CHECKPOINT_PAGES}")
            if not self._format():
                self._connection.executescript(_SCHEMA)

    def _format(self) -> int:
        """0 for a new file."""
        [(found,)] = self.read("PRAGMA user_version")
        if found > FORMAT:
            raise NewerFormat(str(self._path), found)
        return int(found)

    def verify(self, seconds: float) -> None:
        """Raises if the file is damaged, as far as it can be read in that time."""
        timer = threading.Timer(seconds, self._connection.interrupt)
        timer.start()
        try:
            [(verdict,)] = self.read("PRAGMA quick_check(1)")
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict.rpartition("\n")[2])
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
                raise
        finally:
            timer.cancel()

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
