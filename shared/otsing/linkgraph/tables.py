"""The tables of site analysis. Each is a folder of Parquet files in the bucket, written once."""

import io
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from string import Formatter
from typing import Any, NamedTuple, Protocol

import numpy as np
from arro3.core import Array, Table
from arro3.io import read_parquet

from otsing.linkgraph import log, parquet
from otsing.model.chunking import chunks
from otsing.storage import Bucket

LOG = f"log{log.FORMAT}"  # Glue keeps the columns that a name was first declared with
_PREFIX = "links/tables/"
_LISTED = 10_000
_BATCH = 1000
_ROWS_A_FILE = 10_000  # that we write ourselves


@dataclass(frozen=True)
class SqlQuery:
    text: str
    tables: Mapping[str, str]  # the table that now plays each part that the text may name
    # A column. The result is read back, so its files are small, and one has all of a value's rows.
    spread_by: str | None = None

    @property
    def sql(self) -> str:
        return self.text.format_map(self.tables).strip()

    @property
    def inputs(self) -> dict[str, str]:
        named = {part for _, part, _, _ in Formatter().parse(self.text) if part}
        return {part: self.tables[part] for part in sorted(named)}


class StillRunning(Exception):
    """Time is up, but the query goes on. Asking for the same table again takes it up."""


class Damaged(Exception):
    """Some files of a table cannot be read, as after a power cut, or it has lost them all."""

    def __init__(self, table: str, keys: list[str]) -> None:
        super().__init__(f"{table} is damaged: {', '.join(keys) or 'it has no files'}")
        self.table, self.keys = table, keys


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


def empty(part: str) -> str:
    """The name of a table that no job has made yet."""
    return name(0, f"{part}{log.FORMAT}")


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
        rows = _load(bucket, table, key)
        batches = enumerate(rows.to_batches() if rows else (), 1)
        for done, batch in islice(batches, start.batch if key == start.key else 0, None):
            yield list(batch.to_struct_array().to_pylist()), Cursor(key, done)


def groups(bucket: Bucket, table: str, key: str, column: str) -> Iterator[list[Any]]:
    """One file's rows as dicts, all those with one value of a `bigint` column at a time."""
    loaded = _load(bucket, table, key)
    if not (loaded and loaded.num_rows):
        return
    [batch] = loaded.combine_chunks().to_batches()
    order = np.argsort(batch[column].to_numpy(), kind="stable")
    parts = (batch.take(Array(order[at : at + _BATCH])) for at in range(0, len(order), _BATCH))
    rows = (row for part in parts for row in part.to_struct_array().to_pylist())
    for _, group in groupby(rows, itemgetter(column)):
        yield list(group)


def write(
    bucket: Bucket, table: str, number: int, rows: Iterator[dict[str, Any]], types: dict[str, str]
) -> None:
    """Add files to a table. Writing the same rows under the same `number` again changes nothing."""
    for part, some in enumerate(chunks(rows, _ROWS_A_FILE)):
        data = parquet.encode([parquet.by_column(some)], types)
        bucket.put(f"{folder(table)}{number}-{part}.parquet", data)


def _load(bucket: Bucket, table: str, key: str) -> Table | None:
    if (data := bucket.get(key)) is None:
        raise FileNotFoundError(key)
    if not data and not key.endswith(".parquet"):  # Athena's file for a bucket with no rows
        return None
    if not data.endswith(b"PAR1"):  # arro3 would panic, which `Exception` does not cover
        raise Damaged(table, [key])
    try:
        return read_parquet(io.BytesIO(data), batch_size=_BATCH).read_all()
    except Exception as error:  # arro3 raises no narrower kind
        raise Damaged(table, [key]) from error


def _keys(bucket: Bucket, prefix: str) -> Iterator[str]:
    after = ""
    while True:
        keys = bucket.keys(prefix, after=after, limit=_LISTED)
        yield from keys
        if len(keys) < _LISTED:
            return
        after = keys[-1]
