"""What `million_crawl` measures once its crawl has ended. Each part can be run alone."""

import json
import os
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener, urlopen

from otsing.admin import url_lists
from otsing.index.connection import Connection
from otsing.model import urls
from tests.benchmarks import manuals, searchable
from tests.benchmarks.command import Measured, Otsing, free_port
from tests.benchmarks.frame import Bench, Row
from tests.benchmarks.large_search import Call, Queries
from tests.benchmarks.made_up_web import BROKEN_A_HOST, Web, sentences

_QUERIES = 30  # of each kind
_SCREEN_TARGET = 2  # seconds
_IDS_A_READ = 10_000
_SCRAPES = 20
_PASSWORD = "a password for one benchmark"


def check(bench: Bench, otsing: Otsing, web: Web) -> Iterator[Row]:
    connections, wanted = otsing.connections(), Counter(map(urls.page_id, web.pages()))
    records = url_lists.of_hosts(connections.rows, url_lists.all_hosts(connections.rows))
    stores = {
        "table": (record.id for record in records if record.stored),
        "page store": _stored_ids(connections.pages),
        "index": _indexed_ids(otsing),
    }
    for name, ids in stores.items():
        found = Counter(ids)
        yield Row(
            f"Pages in the {name}",
            f"{found.total():,}: {(wanted - found).total():,} missing,"
            f" {(found - wanted).total():,} doubled or strange",
            f"{len(wanted):,} served",
            "each once",
            found == wanted,
        )
    status = otsing.status()
    counted = status["stored"], status["causes"].get("HTTP 404", 0), status["dead_letters"]
    yield Row(
        "`status`",
        "{:,} pages, {:,} broken URLs, {:,} dead letters".format(*counted),
        met=counted == (len(wanted), web.hosts * BROKEN_A_HOST, 0),
    )


def disk(bench: Bench, otsing: Otsing, web: Web) -> Iterator[Row]:
    parts = {"table": "otsing.db*"} | {x: f"store/{x}" for x in ("pages", "documents", "links")}
    sizes = {name: size(otsing.data, pattern) for name, pattern in parts.items()}
    sizes["index"] = otsing.connections().index.size_bytes()
    yield Row(
        "Disk, in whole blocks",
        ", ".join(f"{name} {bytes / 1e6:,.0f} MB" for name, bytes in sizes.items()),
        f"{otsing.status()['page_bytes'] / 1e6:,.0f} MB fetched",
    )


def search(bench: Bench, otsing: Otsing, web: Web) -> Iterator[Row]:
    kinds = Queries(sentences(bench)).kinds()
    with otsing.serving() as site:
        for is_warm in (False, True):
            for name, kind in kinds.items():
                calls = [Call.of_otsing(site, kind.make(), kind) for _ in range(_QUERIES)]
                with calls[0].connect() as connection:
                    times = sorted(call.timed(connection)[0] for call in calls)
                if is_warm:
                    figures = f"median {statistics.median(times):.0f} ms, slowest {times[-1]:.0f}"
                    yield Row(f"Search: {name}", figures)


def commands(bench: Bench, otsing: Otsing, web: Web) -> Iterator[Row]:
    host = web.names[-1]
    yield timed(otsing, "status")
    yield timed(otsing, "why", f"http://{host}/about/a/page-0.html")
    yield timed(otsing, "report", "broken-links", "--json")
    yield timed(otsing, "report", "broken-links", "--json", "--host", host)
    yield timed(otsing, "report", "urls", "--json", "--cause", "404")
    with web.serving(bench):
        yield timed(otsing, "doctor", f"http://{host}/")


def metrics(bench: Bench, otsing: Otsing, web: Web) -> Iterator[Row]:
    port, times = free_port(), []
    with otsing.serving("serve", "--metrics-port", port):
        for _ in range(_SCRAPES):
            started = time.monotonic()
            urlopen(f"http://127.0.0.1:{port}/metrics").read()
            times.append(1000 * (time.monotonic() - started))
    yield Row("A scrape of the metrics", f"median {statistics.median(times):.0f} ms")


def console(bench: Bench, otsing: Otsing, web: Web) -> Iterator[Row]:
    """Each screen's first opening, in a console that has only just started."""
    host = web.names[-1]
    screens = [
        *("", "sites", "urls", "broken-links", "page", "searches", "pins", "catalogue"),
        *("fields", "fields/field", "settings", "log", "start", "summary"),
        f"sites?name={host}",
        f"sites/drop?seed=http://{host}/",
        f"site?host={host}",
        f"site/exclude?host={host}&part=/about/",
        "urls?state=broken",
        "urls?state=waiting",
        "urls?cause=HTTP+404",
        f"broken-links?host={host}",
        f"page?url=http://{host}/about/",
        "searches/query?q=pressure",
    ]
    yield from _opened(otsing, "admin", screens)
    # For these, each URL is checked for being private.
    yield from _opened(otsing, "viewer", ["urls", "urls?state=broken", "broken-links"])


def _opened(otsing: Otsing, role: str, screens: list[str]) -> Iterator[Row]:
    otsing.add_user(role, _PASSWORD, role)
    with otsing.serving("console") as address:
        browser, base = build_opener(HTTPCookieProcessor()), f"{address}/console"
        form = browser.open(f"{base}/sign-in").read().decode()
        token = re.search(r'name="csrf_token" value="([^"]+)"', form)[1]
        fields = {"name": role, "password": _PASSWORD, "csrf_token": token}
        browser.open(f"{base}/sign-in", urlencode(fields).encode()).read()
        for screen in screens:
            started = time.monotonic()
            with browser.open(f"{base}/{screen}") as response:
                response.read()
                if "sign-in" in response.url:
                    raise RuntimeError(f"The console asks to sign in at /{screen}.")
            seconds = time.monotonic() - started
            yield Row(
                f"Console, as {role}: /{screen}",
                f"{seconds:.2f} s",
                target=f"{_SCREEN_TARGET} s",
                met=seconds <= _SCREEN_TARGET,
            )


def backup(bench: Bench, otsing: Otsing, web: Web) -> Iterator[Row]:
    file = otsing.folder / "backup.tar.gz"
    yield timed(otsing, "backup", file.name)
    yield Row("The backup's size", f"{file.stat().st_size / 1e6:,.0f} MB")
    file.unlink()


def later(bench: Bench, otsing: Otsing, web: Web) -> Iterator[Row]:
    """One more site, of one page. Its crawl has all pages analysed again."""
    root, before = bench.folder(), searchable.writes(otsing)
    link = f'<a href="http://{web.names[0]}/about/">Our partner</a>'
    (root / "index.html").write_text(f"<title>A newcomer</title><p>We are new here. {link}")
    with manuals.serving(bench, [root]) as served:
        measured = otsing.run("crawl", *served.urls)
    yield Row("A later crawl of one new page, with site analysis", _cost(measured))
    written = searchable.writes(otsing) - before
    yield Row(
        "Pages that it writes", f"{written:,}", target="under 1%", met=written < web.size / 100
    )


def reindex(bench: Bench, otsing: Otsing, web: Web) -> Iterator[Row]:
    yield timed(otsing, "reindex")


PARTS = {
    part.__name__: part
    for part in (check, disk, search, commands, metrics, console, backup, later, reindex)
}


def timed(otsing: Otsing, *arguments: str) -> Row:
    measured = otsing.run(*arguments)
    listed = f", {len(json.loads(measured.output)):,} listed" if "--json" in arguments else ""
    return Row(f"`{' '.join(arguments)}`", _cost(measured) + listed)


def _cost(measured: Measured) -> str:
    return (
        f"{measured.seconds:.1f} s, CPU {measured.cpu_seconds:.1f} s,"
        f" {measured.peak_bytes / 1e6:,.0f} MB"
    )


def size(folder: Path, *patterns: str) -> int:
    """The disk that these files and folders take. A file that goes meanwhile is left out."""
    total, waiting = 0, [path for pattern in patterns for path in folder.glob(pattern)]
    while waiting:
        try:
            total += (path := waiting.pop()).stat().st_blocks * 512
            waiting += os.scandir(path) if path.is_dir() else ()
        except FileNotFoundError:
            continue
    return total


def _stored_ids(pages) -> Iterator[str]:
    ids = pages.ids(limit=_IDS_A_READ)
    while ids:
        yield from ids
        ids = pages.ids(after=ids[-1], limit=_IDS_A_READ)


def _indexed_ids(otsing: Otsing) -> Iterator[str]:
    call = Connection(otsing.opensearch_url).call
    first = {"size": _IDS_A_READ, "_source": False, "sort": ["_doc"]}
    answer = call("POST", f"{otsing.connections().index.pages}/_search", first, scroll="2m")
    while hits := answer["hits"]["hits"]:
        yield from (hit["_id"] for hit in hits)
        answer = call("POST", "_search/scroll", {"scroll": "2m", "scroll_id": answer["_scroll_id"]})
