"""A round of the dispatcher and `status`, on a frontier and on one a thousand times the size.

Both have the same hosts, so a round has the same to send: five URLs of each, a minute apart.
"""

import shutil
import sqlite3
import statistics
import time
from contextlib import closing

from otsing.admin import status
from otsing.connections import embedded
from otsing.fetch import lease
from otsing.frontier import hosts as frontier_hosts
from otsing.frontier import order
from otsing.model import urls
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord
from otsing.storage import control
from otsing_local.invoke import invoke
from tests.benchmarks.frame import Bench, Row, say

_URLS_A_HOST = 6
_ROUNDS = 5
_TARGET = 2

# Each URL again and again with a query, scattered through its host's queue.
_MULTIPLY = """
INSERT INTO items
WITH RECURSIVE copies(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < :times),
made AS MATERIALIZED (
    SELECT page_id(url || '?' || n) AS id, replace(data, url, url || '?' || n) AS data, lane, place
    FROM (SELECT *, json_extract(substr(data, 3), '$.url') AS url FROM items WHERE key LIKE 'url:%')
    CROSS JOIN copies
)
SELECT 'url:' || id, 1, data, lane, substr(place, 1, length(place) - 12) || substr(id, 1, 12)
FROM made ORDER BY id
"""


def run(bench: Bench) -> list[Row]:
    hosts, times = (100, 20) if bench.quick else (2000, 1000)
    (few, small), (many, large) = _measured(bench, hosts, 1), _measured(bench, hosts, times)
    return [
        Row(
            f"{what} with {many:,} URLs",
            f"{large[what] / small[what]:.2f} times: {large[what] * 1000:,.1f} ms",
            f"with {few:,}: {small[what] * 1000:,.1f} ms",
            f"at most {_TARGET} times",
            large[what] <= _TARGET * small[what],
        )
        for what in small
    ]


def _measured(bench: Bench, hosts: int, times: int) -> tuple[int, dict[str, float]]:
    folder = bench.folder()
    connections, settings = embedded(folder, ""), Settings().overridden({"delay": 60})
    control.change(connections.rows, saved=settings)
    _fill(connections, settings, hosts)
    if times > 1:
        say(f"Making {hosts * _URLS_A_HOST * times:,} URLs.")
        _multiply(folder / "otsing.db", times)

    rounds, looks, frontier = [], [], connections.queues.frontier
    for _ in range(_ROUNDS):
        started = time.perf_counter()
        runs = invoke("dispatch", {"maintain": False}, connections)["runs"]
        rounds.append(time.perf_counter() - started)
        assert runs == 5 * hosts, runs
        lease.cancel_all(connections.rows, settings.crawl, time.time())
        frontier.show_all()
        frontier.delete([each.receipt for each in frontier.receive(runs, 60)])
        started = time.perf_counter()
        known = status.status(connections, index=False).known
        looks.append(time.perf_counter() - started)
    shutil.rmtree(folder)
    medians = map(statistics.median, (rounds, looks))
    return known, dict(zip(("A dispatch round", "`status`"), medians, strict=True))


def _fill(connections, settings, hosts):
    names = [f"www.site{number}.test" for number in range(hosts)]
    records = (
        UrlRecord(f"https://{name}/articles/topic-{n}.html", depth=n, found_at=time.time())
        for name in names
        for n in range(_URLS_A_HOST)
    )
    connections.rows.put_missing(
        UrlRecord, {r.id: order.prioritised(r, settings.crawl) for r in records}
    )
    frontier_hosts.wake(connections.rows, names, time.time())


def _multiply(path, times):
    """By SQL, since the table's own interface would take a quarter of an hour."""
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.create_function("page_id", 1, urls.page_id, deterministic=True)
        [(lanes,)] = database.execute("SELECT sql FROM sqlite_schema WHERE name = 'lanes'")
        database.execute("DROP INDEX lanes")
        database.execute(_MULTIPLY, {"times": times})
        database.execute(lanes)
        database.execute(
            "UPDATE totals SET value = value * ? WHERE name = 'known' OR name LIKE 'due:%'", [times]
        )
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
