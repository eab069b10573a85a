"""One whole job of site analysis on a made-up web, and on one of ten times the size."""

import json
import shutil
import sys

import duckdb

from otsing.connections import embedded
from otsing.linkgraph import log
from tests.benchmarks.command import Measured, measure
from tests.benchmarks.frame import Bench, Row

_LINKS_A_PAGE = 42  # as at the design size: 502 million links on 12 million pages
_BLOCKS_A_PAGE = 20
_PAGES_A_SITE = 6000
_PAGES_AN_OBJECT = 1000
_MEMORY_TARGET = 4e9
_LINEAR = 1.25  # the most that the time for a link may grow

# Not `otsing rank`, which would go on to look for these pages in the page store.
_JOB = """
import json, pathlib, sys
import otsing_functions  # sets the garbage collector as every entry point does
from otsing.linkgraph import job, runner
from otsing.connections import embedded
from otsing.model.clock import Clock, Deadline
connections = embedded(pathlib.Path(sys.argv[1]), "")
runner.analyse(connections.rows, connections.bucket, connections.queues.tasks, Deadline(Clock()))
print(json.dumps(vars(job.read(connections.rows))))
"""

# A third of the links are the site's menu, one in twenty leads to another site, and the rest favour
# a site's first pages. One page in fifty is a redirect, and one link in fifty is nofollow.
_RECORDS = """
WITH slots AS (
    SELECT page, slot, page % 50 = 49 AS moved, hash(page * 100 + slot) AS dice,
           CASE WHEN slot = 0 THEN page - 1
                WHEN slot <= {links} / 3 THEN page - page % {site} + slot - 1
                WHEN dice % 13 = 0 THEN (dice >> 8) % ({pages} // {site}) * {site} + dice % 97
                ELSE page - page % {site} + floor(pow((dice >> 8) % 9973 / 9973, 2) * {site})
           END::bigint AS other
    FROM range({first}, {last}) pages(page), range({links} + 1) slots(slot)
    WHERE slot = 0 OR page % 50 <> 49
)
SELECT '{batch}' AS batch, address(page, {site}) AS source_url,
       number(source_url) AS source, (hash(page // {site}) >> 1)::bigint AS source_site,
       if(slot = 0, '1', NULL) AS version,
       CASE WHEN moved THEN 'redirect' WHEN slot = 0 THEN 'page'
            WHEN dice % 50 = 0 THEN 'nofollow' ELSE 'follow' END AS kind,
       if(kind = 'page', NULL, address(other, {site})) AS target_url, number(target_url) AS target,
       if(kind = 'page', NULL, (hash(other // {site}) >> 1)::bigint) AS target_site,
       if(slot = 0, NULL, 'About topic ' || other || repeat(' again', (dice % 3)::int)) AS anchor,
       slot BETWEEN 1 AND {links} / 3 AS in_menu, 'public' AS audience, source_site AS scope,
       page // 2 AS name, source_site AS site_key, false AS is_file, false AS is_dated,
       if(kind = 'page', facts(page), NULL) AS facts
FROM slots ORDER BY page, slot
"""
# A quarter of the blocks are the site's template, and the rest are the same in both editions.
_BLOCKS = """
SELECT batch, source, audience, scope, name, 'block' AS kind, 200::bigint AS size,
       (hash(slot, if(slot < {blocks} / 4, -1, name)) >> 16)::bigint AS block, block AS opening,
       true AS in_main, false AS is_link
FROM records, range({blocks}) slots(slot) WHERE records.kind = 'page'
"""
# Every two pages are the editions of one, with the same text.
_ADDRESS = "'https://www.site' || n // site || '.test/v' || n % 2 || '/topic-' || n // 2 || '.html'"
_FACTS = """
'["Topic ' || words(n // 2) || ' | The site", "Topic ' || words(n // 2) || '", false, 0, null, '
|| '1.7e9, null, null, "en", "' || sha256((n // 2)::varchar) || '", ' || n // 2 + 1 || ']'
"""


def run(bench: Bench) -> list[Row]:
    sites = 2 if bench.quick else 21
    (small, small_job), (large, large_job) = _job(bench, sites), _job(bench, sites * 10)
    growth = (large.seconds / large_job["links"]) / (small.seconds / small_job["links"])

    def figures(measured, job):
        return (
            f"{measured.seconds:.0f} s, {measured.peak_bytes / 1e9:.1f} GB, {job['rounds']} rounds"
        )

    return [
        Row(
            f"Site analysis, {large_job['links'] / 1e6:.1f} million links",
            f"{figures(large, large_job)}; {growth:.2f} times as long a link",
            f"{small_job['links'] / 1e6:.1f} million: {figures(small, small_job)}",
            f"under 4 GB; linear (at most {_LINEAR} times)",
            large.peak_bytes < _MEMORY_TARGET and growth <= _LINEAR,
        )
    ]


def _job(bench: Bench, sites: int) -> tuple[Measured, dict]:
    folder = bench.folder()
    _write_log(embedded(folder, "").bucket, sites * _PAGES_A_SITE, bench.folder() / "draft")
    measured = measure([sys.executable, "-c", _JOB, folder], sample_seconds=0.25)
    shutil.rmtree(folder)
    return measured, json.loads(measured.output)


def _write_log(bucket, pages: int, draft) -> None:
    """By SQL, since `log.record` would take longer over it than the job does."""
    with duckdb.connect() as database:
        database.execute("CREATE MACRO number(url) AS ('0x' || left(sha256(url), 15))::bigint")
        database.execute(f"CREATE MACRO address(n, site) AS {_ADDRESS}")
        database.execute("CREATE MACRO words(n) AS translate(n::text, '0123456789', 'abcdefghij')")
        database.execute(f"CREATE MACRO facts(n) AS {_FACTS}")
        for first in range(0, pages, _PAGES_AN_OBJECT):
            batch = f"{log.FORMAT}-{first}.parquet"
            sizes = {"pages": pages, "site": _PAGES_A_SITE, "links": _LINKS_A_PAGE}
            rows = _RECORDS.format(batch=batch, first=first, last=first + _PAGES_AN_OBJECT, **sizes)
            blocks = _BLOCKS.format(blocks=_BLOCKS_A_PAGE)
            rows = f"WITH records AS ({rows}) FROM records UNION ALL BY NAME {blocks}"
            rows = f"SELECT {', '.join(log.COLUMNS)} FROM ({rows})"
            database.execute(f"COPY ({rows}) TO '{draft}' (FORMAT parquet, COMPRESSION zstd)")
            bucket.put(log.PREFIX + batch, draft.read_bytes())
