"""The tables of link analysis. Each is a folder of Parquet files in the bucket, written once."""

import io
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from string import Formatter
from typing import Any, NamedTuple, Protocol

from arro3.io import read_parquet

from otsing.linkgraph import log
from otsing.storage import Bucket

LOG = "log"
_PREFIX = "links/tables/"
_LISTED = 10_000
_BATCH = 1000


@dataclass(frozen=True)
class SqlQuery:
    text: str
    tables: Mapping[str, str]  # the table that now plays each part that the text may name
    spread_by: str | None = None  # a column: the result is read back, so its files must be small

    @property
    def sql(self) -> str:
        return self.text.format_map(self.tables).strip()

    @property
    def inputs(self) -> dict[str, str]:
        named = {part for _, part, _, _ in Formatter().parse(self.text) if part}
        return {part: self.tables[part] for part in sorted(named)}


class StillRunning(Exception):
    """Time is up, but the query goes on. Asking for the same table again takes it up."""


class Engine(Protocol):
    def make(self, name: str, query: SqlQuery) -> str:
        """Store the query's result as a table whose name begins with `name`, and return that."""

    def drop(self, table: str) -> None: ...

    def close(self) -> None: ...


class Cursor(NamedTuple):
    """How far a table has been read."""

    key: str = ""
    batch: int = 0


def name(revision: int, part: str) -> str:
    return f"t{revision}_{part}"


def revision_of(table: str) -> int:
    return int(table[1:].partition("_")[0])


def folder(table: str) -> str:
    return log.PREFIX if table == LOG else f"{_PREFIX}{table}/"


def files(bucket: Bucket, table: str) -> list[str]:
    return list(_keys(bucket, folder(table)))


def stored(bucket: Bucket) -> set[str]:
    return {key.removeprefix(_PREFIX).partition("/")[0] for key in _keys(bucket, _PREFIX)}


def delete(bucket: Bucket, keys: list[str]) -> None:
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(bucket.delete, keys))


def read(
    bucket: Bucket, table: str, start: Cursor | None = None
) -> Iterator[tuple[list[Any], Cursor]]:
    """The table's rows as dicts, a batch at a time, each with the place to go on from."""
    start = start or Cursor()
    for key in files(bucket, table):
        if key < start.key:
            continue
        if (data := bucket.get(key)) is None:
            raise FileNotFoundError(key)
        batches = enumerate(read_parquet(io.BytesIO(data), batch_size=_BATCH) if data else (), 1)
        for done, batch in islice(batches, start.batch if key == start.key else 0, None):
            yield list(batch.to_struct_array().to_pylist()), Cursor(key, done)


def _keys(bucket: Bucket, prefix: str) -> Iterator[str]:
    after = ""
    while True:
        keys = bucket.keys(prefix, after=after, limit=_LISTED)
        yield from keys
        if len(keys) < _LISTED:
            return
        after = keys[-1]
