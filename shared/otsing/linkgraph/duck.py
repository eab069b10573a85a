"""Queries run by DuckDB in this process: on the bucket's own files, or on copies from S3."""

import glob
import math
import os
import shutil
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import product
from pathlib import Path

import duckdb

from otsing.linkgraph import queries, tables
from otsing.model.errors import OtsingError
from otsing.storage import Bucket, scratch

# DuckDB spills to disk beyond its limit. A query that cannot, as when it makes lists, gets more.
_MEMORY_LIMITS = (400, 900, 2800, 9000)  # MB
# The planner may hold the wide side of each join in memory, where the queries are written to stream
# it. So before a query gets more, it is tried without these optimizers.
_SWAPPING = "join_order,build_side_probe_side"
_SHARE_OF_FUNCTION = 0.7  # of a Lambda function's memory; DuckDB uses some beyond its limit
_ROWS_A_FILE = 50_000  # of a table that is read back
# Beside a table of this many MB, a limit would only make the queries slow, and so is not tried.
_TOO_LARGE = {400: 150, 900: 2000}


def memory_limits() -> list[int]:
    """In MB, from the least. Lambda kills a function that outgrows its size, with no message."""
    most = float(os.environ.get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", math.inf)) * _SHARE_OF_FUNCTION
    return sorted({int(min(limit, most)) for limit in _MEMORY_LIMITS})


class DuckEngine:
    def __init__(self, bucket: Bucket, revision: int) -> None:
        self._bucket = bucket
        self._cleanup = ExitStack()
        is_remote = bucket.uri("").startswith("s3://")
        self._copies = self._cleanup.enter_context(scratch.folder()) if is_remote else None
        self._spill = self._path(tables.folder(_marked(tables.name(revision, "spill"))))
        self._spill.parent.mkdir(parents=True, exist_ok=True)
        self._revision = revision
        self._limits = memory_limits()
        self._viewed: set[str] = set()
        self._database = duckdb.connect(
            config={
                "temp_directory": str(self._spill),
                "preserve_insertion_order": False,
                "autoinstall_known_extensions": False,
            }
        )
        self._database.execute("SET enable_progress_bar = false")
        # The one function that the queries use and DuckDB knows by another name.
        self._database.execute("CREATE MACRO array_join(a, glue) AS array_to_string(a, glue)")

    def make(self, name: str, query: tables.SqlQuery) -> str:
        self._revision = tables.revision_of(name)
        try:
            for part, source in query.inputs.items():
                self._view(part, source)
            table = self._write_within_least_limit(name, query)
        except duckdb.Error as error:
            for source in query.inputs.values():
                keys = tables.files(self._bucket, source)
                if damaged := [key for key in keys if is_damaged(self._path(key))]:
                    raise tables.Damaged(source, damaged) from error
            cause = str(error).partition("\n")[0]
            raise OtsingError(
                f"Site analysis failed ({cause}); mend that and run `otsing rank` to go on."
            ) from error
        if self._copies:
            for path in self._path(tables.folder(table)).iterdir():
                self._bucket.put(tables.folder(table) + path.name, path.read_bytes())
        return table

    def drop(self, table: str) -> None:
        if self._copies:
            tables.delete(self._bucket, tables.files(self._bucket, table))
        shutil.rmtree(self._path(tables.folder(table)), ignore_errors=True)

    def close(self) -> None:
        self._database.close()
        for left in self._spill.parent.iterdir():  # empty, by a worker that was killed
            if tables.revision_of(left.name) < self._revision:
                with suppress(OSError):
                    left.rmdir()
        shutil.rmtree(self._spill, ignore_errors=True)
        self._cleanup.close()

    def _write_within_least_limit(self, name: str, query: tables.SqlQuery) -> str:
        *earlier, last = product(self._limits, ("", _SWAPPING))
        for limit, disabled in earlier:
            with suppress(duckdb.OutOfMemoryException):
                return self._write(name, query, limit, disabled)
        return self._write(name, query, *last)

    def _write(self, name: str, query: tables.SqlQuery, memory_limit: int, disabled: str) -> str:
        # No two tries share a folder, be they two workers' or one's: DuckDB deletes the files of
        # a failed query on a thread of its own, at times after the next query has ended.
        table = _marked(name)
        folder = self._path(tables.folder(table))
        try:
            self._database.execute(f"SET memory_limit = '{memory_limit}MB'")
            self._database.execute(f"SET disabled_optimizers = '{disabled}'")
            self._database.execute(
                f"COPY ({query.sql}) TO {_literal(str(folder))}"
                " (FORMAT parquet, FILE_SIZE_BYTES '128MB')"
            )
            if query.spread_by:
                self._spread(folder, query.spread_by)
        except duckdb.Error:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return table

    def _spread(self, folder: Path, column: str) -> None:
        """Make a table's files small, and put all rows with one value in the same file."""
        paths = list(folder.iterdir())
        rows = _rows(paths)
        [(count,)] = self._database.sql(f"SELECT count(*) {rows}").fetchall()
        files = math.ceil(count / _ROWS_A_FILE)
        if files <= 1 and len(paths) == 1:
            return
        # Sorted first, so that each file is made from a few row groups, and not from all of them.
        ordered = folder / "ordered"
        self._database.execute(
            f"COPY (SELECT *, hash({column}) % {max(files, 1)} AS file_number {rows}"
            f" ORDER BY file_number, filename, file_row_number)"
            f" TO {_literal(str(ordered))} (FORMAT parquet)"
        )
        for number in range(files):
            self._database.execute(
                f"COPY (SELECT * EXCLUDE (file_number) {_rows([ordered])}"
                f" WHERE file_number = {number}) TO {_literal(str(folder / f'{number}.parquet'))}"
            )
        for path in [*paths, ordered]:
            path.unlink()

    def _path(self, key: str) -> Path:
        return self._copies / key if self._copies else Path(self._bucket.uri(key))

    def _view(self, part: str, table: str) -> None:
        if table in self._viewed and table != tables.LOG:  # only the log changes
            return
        keys = tables.files(self._bucket, table)
        if self._copies:
            with ThreadPoolExecutor(8) as pool:
                list(pool.map(self._copy, keys))
        megabytes = sum(self._path(key).stat().st_size for key in keys) / 1e6
        *lesser, greatest = self._limits
        self._limits = [*(x for x in lesser if megabytes < _TOO_LARGE.get(x, math.inf)), greatest]
        if not (keys or part in queries.DECLARED):
            raise tables.Damaged(table, [])
        if keys:
            pattern = _literal(glob.escape(str(self._path(tables.folder(table)))) + "/*")
            rows = f"FROM read_parquet({pattern}, hive_partitioning = false)"
        else:
            columns = (f"NULL::{kind} AS {name}" for name, kind in queries.DECLARED[part].items())
            rows = f"SELECT {', '.join(columns)} WHERE false"
        self._database.execute(f"CREATE OR REPLACE VIEW {table} AS {rows}")
        self._viewed.add(table)

    def _copy(self, key: str) -> None:
        path = self._path(key)
        if not path.exists() and (data := self._bucket.get(key)) is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)


def is_damaged(path: Path) -> bool:
    """Whether a file cannot be read to its end. One that is gone is not damaged."""
    try:
        with duckdb.connect() as database:
            database.execute(f"SELECT max(hash(COLUMNS(*))) {_rows([path])}")
    except (duckdb.OutOfMemoryException, duckdb.PermissionException):
        return False
    except duckdb.Error:
        return os.access(path, os.R_OK)
    return False


def _rows(paths: list[Path]) -> str:
    patterns = ", ".join(_literal(glob.escape(str(path))) for path in paths)
    return f"FROM read_parquet([{patterns}], hive_partitioning = false)"


def _marked(name: str) -> str:
    return f"{name}_{uuid.uuid4().hex[:8]}"


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
