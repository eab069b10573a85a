"""Summaries and lines of the log as one table, `counts`, in a DuckDB that lasts for one task.

A row of `counts` is a number of searches that were alike: in one hour, with one query and one
outcome, and with the result at one place opened first (0 if none was), whose id is `page`.
"""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from otsing.analytics import recorder
from otsing.analytics.history import OPENING_SECONDS, History, Summary, newest_of_each_day
from otsing.model.clock import HOUR, Deadline
from otsing.storage import scratch

_MEMORY = "1GB"  # beyond it, DuckDB spills to disk
_DOWNLOADS = 8
_READ_ALL = "max(hash(*COLUMNS(*)))"

_log = logging.getLogger(__name__)

# A line that is torn, or of another format, is passed over. A search's id may come twice, as when
# a browser sends a request again, and the search then counts once.
_COUNT_LOG = f"""
CREATE TABLE logged AS
WITH lines AS (
    FROM read_json($path, format = 'newline_delimited', ignore_errors = true, columns = {{
        format: 'INT', time: 'DOUBLE', id: 'TEXT', query: 'TEXT', results: 'INT', hosts: 'TEXT[]',
        failed: 'BOOL', auto: 'TEXT', searched_for: 'TEXT', place: 'INT', page: 'TEXT'
    }})
    WHERE format = {recorder.FORMAT}
), searches AS (
    FROM lines WHERE query IS NOT NULL AND time >= $since
    QUALIFY row_number() OVER (PARTITION BY id, query ORDER BY time) = 1
), opened AS (
    SELECT id, arg_min({{place: opening.place, page: opening.page}}, opening.time) AS first
    FROM searches JOIN lines AS opening USING (id)
    WHERE opening.place BETWEEN 1 AND searches.results
        AND abs(opening.time - searches.time) <= {OPENING_SECONDS}
    GROUP BY id
)
SELECT floor(time / {HOUR})::BIGINT * {HOUR} AS hour, query, hosts, results, failed, auto,
    searched_for, coalesce(first.place, 0) AS place, first.page AS page, count(*) AS searches
FROM searches LEFT JOIN opened USING (id)
GROUP BY ALL
"""


class Counts:
    def __init__(self, history: History, folder: Path, database: duckdb.DuckDBPyConnection) -> None:
        self._history = history
        self._folder = folder
        self._database = database

    def fetch(self, summaries: Sequence[Summary]) -> list[Summary]:
        """Copies them from the bucket, and returns those that are still there and can be read."""
        with ThreadPoolExecutor(_DOWNLOADS) as pool:
            return list(filter(None, pool.map(self._fetch, summaries)))

    def load(
        self, summaries: Sequence[Summary], since: float, deadline: Deadline | None = None
    ) -> float:
        """Makes `counts` of fetched summaries and of the log from `since` on.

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
        copies = [str(self._copy(summary)) for summary in newest_of_each_day(summaries)]
        stored = self._database.table("logged").limit(0)
        if copies:
            stored = self._database.read_parquet(copies, union_by_name=True)
        stored.create_view("stored")
        self._database.execute("CREATE VIEW counts AS FROM logged UNION ALL BY NAME FROM stored")
        return until

    def select(self, query: str, **parameters: object) -> list[Any]:
        return self._database.execute(query, parameters).fetchall()

    def summarise(self, summary: Summary) -> bytes:
        """All that is stored of its day, and the log's hours of that day up to its `until`."""
        path = self._folder / "summary.parquet"
        rows = self._database.sql(
            f"FROM logged WHERE hour >= {summary.day} AND hour < {summary.until} UNION ALL BY NAME"
            f" FROM stored WHERE hour >= {summary.day} AND hour < {summary.end}"
        )
        rows.order("query").write_parquet(str(path), compression="zstd")
        return path.read_bytes()

    def _fetch(self, summary: Summary) -> Summary | None:
        if (data := self._history.bucket.get(summary.key)) is None:
            return None  # a roll-up has just replaced it, which a second listing shows
        self._copy(summary).write_bytes(data)
        try:
            with self._database.cursor() as cursor:  # reads every value, as a report might
                cursor.read_parquet(str(self._copy(summary))).aggregate(_READ_ALL).fetchall()
        except duckdb.OutOfMemoryException:
            raise  # no fault of the summary
        except duckdb.Error:
            where = self._history.bucket.uri(summary.key)
            _log.error("%s is damaged, so the search figures may lack that day.", where)
            return None
        return summary

    def _copy(self, summary: Summary) -> Path:
        return self._folder / f"{summary.day}-{summary.until}.parquet"


@contextmanager
def counting(history: History) -> Iterator[Counts]:
    with scratch.folder() as folder:
        config: dict[str, Any] = {
            "temp_directory": str(folder),
            "memory_limit": _MEMORY,
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=config) as database:
            database.execute("SET enable_progress_bar = false")
            yield Counts(history, folder, database)
