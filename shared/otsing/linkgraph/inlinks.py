"""Which pages link to some URLs, by the link log and the table that it was last merged into."""

import glob
from collections import defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from arro3.core import Array, DataType, Table

from otsing.linkgraph import job, queries, tables
from otsing.model.errors import OtsingError
from otsing.storage import Bucket
from otsing.storage.rows import Rows

_TRIES = 5  # link analysis may drop a file between our listing and our reading of it
_MEMORY_LIMIT = "1GB"  # DuckDB spills to disk beyond it

# Each wanted URL, and the URLs that redirect to it.
_ALIASES = f"""
WITH RECURSIVE chain AS (
    SELECT url, url AS alias, 0 AS hops FROM wanted
    UNION ALL
    SELECT c.url, p.source_url, c.hops + 1 FROM chain c JOIN pages p ON p.target_url = c.alias
    WHERE c.hops < {queries.MAX_REDIRECTS}
)
SELECT DISTINCT url, alias FROM chain
"""
# Only a page's latest record counts. Of its links to one URL, one with a text is named.
_INLINKS = """
SELECT url, pages, source_url, anchor FROM (
    SELECT a.url, r.source_url, max(r.anchor) AS anchor, count(*) OVER (PARTITION BY a.url) AS pages
    FROM records r
    JOIN aliases a ON a.alias = r.target_url
    JOIN pages p ON p.source = r.source AND p.batch = r.batch
    WHERE r.kind IN ('follow', 'nofollow') AND r.source_url <> a.url
    GROUP BY a.url, r.source_url
)
QUALIFY row_number() OVER (PARTITION BY url ORDER BY source_url) <= $most
ORDER BY url, source_url
"""
_PAGES = """
SELECT batch, source, source_url, target_url FROM records WHERE version IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY source ORDER BY version DESC, batch) = 1
"""


@dataclass(frozen=True)
class Inlink:
    url: str  # of the page that has the link
    text: str


@dataclass(frozen=True)
class Inlinks:
    pages: int = 0
    first: tuple[Inlink, ...] = ()  # by URL


def find(rows: Rows, bucket: Bucket, wanted: Collection[str], most: int) -> dict[str, Inlinks]:
    """For those of the URLs that are linked to, directly or through redirects."""
    with TemporaryDirectory() as scratch:
        for _ in range(_TRIES):
            # In this order: an object that leaves the log meanwhile is in the job's table.
            keys = tables.files(bucket, tables.LOG)
            if merged := job.read(rows).parts.get("links"):
                keys += tables.files(bucket, merged)
            if not (keys and wanted):
                return {}
            with suppress(duckdb.IOException):
                return _query(_on_disk(bucket, keys, Path(scratch)), wanted, most, scratch)
    raise OtsingError("The links could not be read; try again when `otsing rank` has finished.")


def _on_disk(bucket: Bucket, keys: list[str], scratch: Path) -> list[str]:
    """The bucket's own files, or copies of them from S3."""
    if not bucket.uri("").startswith("s3://"):
        return [bucket.uri(key) for key in keys]

    def copy(key: str) -> str:
        path = scratch / key.replace("/", "-")
        if not path.exists() and (data := bucket.get(key)) is not None:
            path.write_bytes(data)
        return str(path)

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(copy, keys))


def _query(paths: list[str], urls: Collection[str], most: int, scratch: str) -> dict[str, Inlinks]:
    config: dict[str, str | bool | int | float | list[str]] = {
        "temp_directory": scratch,
        "memory_limit": _MEMORY_LIMIT,
        "preserve_insertion_order": False,
        "autoinstall_known_extensions": False,
    }
    with duckdb.connect(config=config) as database:
        database.execute("SET enable_progress_bar = false")
        wanted = Table.from_arrays([Array(list(urls), DataType.string())], names=["url"])
        database.from_arrow(wanted).create("wanted")
        patterns = [glob.escape(path) for path in paths]
        database.read_parquet(patterns, hive_partitioning=False).create_view("records")
        database.execute(f"CREATE TABLE pages AS {_PAGES}")
        database.execute(f"CREATE TABLE aliases AS {_ALIASES}")
        found = database.execute(_INLINKS, {"most": most}).fetchall()
    grouped = defaultdict(list)
    for url, pages, source, text in found:
        grouped[url, pages].append(Inlink(source, text))
    return {url: Inlinks(pages, tuple(links)) for (url, pages), links in grouped.items()}
