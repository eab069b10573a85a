"""Summaries and lines of the log as one table, `counts`, in a DuckDB that lasts for one task.

A row of `counts` is a number of searches that were alike: in one hour, with one query and one
outcome, and with the result at one place opened first (0 if none was).
"""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from otsing.analytics import recorder
from otsing.analytics.history import History, Summary
from otsing.model.clock import HOUR, Deadline

OPENING_SECONDS = 20 * 60  # after a search, in which opening a result counts
_MEMORY = "1GB"  # beyond it, DuckDB spills to disk
_DOWNLOADS = 8

# A line that is torn, or of another format, is passed over. A search's id may come twice, as when
# a browser sends a request again, and the search then counts once.
_COUNT_LOG = f"""
CREATE TABLE logged AS
WITH lines AS (
    FROM read_json($path, format = 'newline_delimited', ignore_errors = true, columns = {{
        format: 'INT', time: 'DOUBLE', id: 'TEXT', query: 'TEXT', results: 'INT', hosts: 'TEXT[]',
        failed: 'BOOL', auto: 'TEXT', searched_for: 'TEXT', place: 'INT'
    }})
    WHERE format = {recorder.FORMAT}
), searches AS (
    FROM lines WHERE query IS NOT NULL AND time >= $since
    QUALIFY row_number() OVER (PARTITION BY id, query ORDER BY time) = 1
), opened AS (
    SELECT id, arg_min(opening.place, opening.time) AS place
    FROM searches JOIN lines AS opening USING (id)
    WHERE opening.place BETWEEN 1 AND searches.results
        AND abs(opening.time - searches.time) <= {OPENING_SECONDS}
    GROUP BY id
)
SELECT floor(time / {HOUR})::BIGINT * {HOUR} AS hour, query, hosts, results, failed, auto,
    searched_for, coalesce(opened.place, 0) AS place, count(*) AS searches
FROM searches LEFT JOIN opened USING (id)
GROUP BY ALL
"""


class Counts:
    def __init__(self, history: History, folder: Path, database: duckdb.DuckDBPyConnection) -> None:
        self._history = history
        self._folder = folder
        self._database = database

    def load(
        self, summaries: Sequence[Summary], since: float, deadline: Deadline | None = None
    ) -> float:
        """Makes `counts` of the summaries and of the log from `since` on.

        Returns the time up to which the log was read, which is now unless the deadline came.
        """
        path, until = self._folder / "log.json", self._history.now
        with path.open("wb") as file:
            for chunk in self._history.log.read(since):
                file.write(chunk.lines + b"\n")  # so that a torn line spoils no other
                if deadline and deadline.has_passed():
                    until = min(until, chunk.until)
                    break
        self._database.execute(_COUNT_LOG, {"path": str(path), "since": since})
        counts = self._database.table("logged")
        with ThreadPoolExecutor(_DOWNLOADS) as pool:
            if copies := [copy for copy in pool.map(self._copy, summaries) if copy]:
                counts = counts.union(self._database.read_parquet(copies))
        counts.create_view("counts")
        return until

    def select(self, query: str, **parameters: object) -> list[Any]:
        return self._database.execute(query, parameters).fetchall()

    def summarise(self, summary: Summary) -> bytes:
        path = self._folder / "summary.parquet"
        rows = self._database.table("counts").filter(
            f"hour >= {summary.day} AND hour < {summary.until}"
        )
        rows.order("query").write_parquet(str(path), compression="zstd")
        return path.read_bytes()

    def _copy(self, summary: Summary) -> str | None:
        """None if a roll-up has just replaced it, which the caller sees by listing them again."""
        if (data := self._history.bucket.get(summary.key)) is None:
            return None
        path = self._folder / f"{summary.until}.parquet"
        path.write_bytes(data)
        return str(path)


@contextmanager
def counting(history: History) -> Iterator[Counts]:
    with tempfile.TemporaryDirectory(prefix="otsing-searches-") as folder:
        config: dict[str, Any] = {
            "temp_directory": folder,
            "memory_limit": _MEMORY,
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=config) as database:
            database.execute("SET enable_progress_bar = false")
            yield Counts(history, Path(folder), database)
