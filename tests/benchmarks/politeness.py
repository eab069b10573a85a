"""Thousands of servers at a long delay, one huge and some hanging, judged by the servers' logs."""

import asyncio
import math
import resource
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from ipaddress import IPv4Address
from itertools import pairwise
from pathlib import Path

from tests.benchmarks import manuals
from tests.benchmarks.command import free_port
from tests.benchmarks.frame import Bench, Row

_TARGET = 0.8
_HANGING_ONE_IN = 50
_HUGE_LINKS = 5000  # to new pages, on each page of the huge server
# A server's first request is for robots.txt, so its pages start a delay later. The pace is taken
# over whole delays after that, so that it does not matter how the requests are bunched.
_WARM_UP_DELAYS, _MEASURED_DELAYS = 2, 2


@dataclass
class Visit:
    server: int
    started: float
    ended: float = math.inf  # when the answer left, or the robot gave up
    page: bool = False


def run(bench: Bench) -> list[Row]:
    servers, delay = (100, 5) if bench.quick else (2000, 60)
    visits, measured = asyncio.run(_crawl(bench, servers, delay))
    start = visits[0].started + _WARM_UP_DELAYS * delay
    seconds = _MEASURED_DELAYS * delay
    pages = [visit for visit in visits if visit.page and 0 <= visit.started - start < seconds]
    pace, allowed = len(pages) / seconds, servers / delay
    gaps = _gaps(visits)
    violations = sum(gap < delay for gap in gaps)
    return [
        Row(
            f"{servers:,} servers at a {delay} s delay, one huge and"
            f" {servers // _HANGING_ONE_IN} hanging",
            f"{pace / allowed:.0%}: {pace:.1f} pages/s from"
            f" {len({visit.server for visit in pages}):,} servers; {violations} violations in"
            f" {len(gaps):,} gaps, the least {min(gaps):.2f} s; {measured.peak_bytes / 1e6:.0f} MB",
            f"what politeness allows: {allowed:.1f} pages/s",
            f"{_TARGET:.0%}, no violation",
            pace >= _TARGET * allowed and not violations,
        )
    ]


def _gaps(visits: list[Visit]) -> list[float]:
    """From each answer to the same server's next request. An overlap is negative."""
    by_server = defaultdict(list)
    for visit in visits:
        by_server[visit.server].append(visit)
    return [b.started - a.ended for each in by_server.values() for a, b in pairwise(each)]


async def _crawl(bench: Bench, servers: int, delay: int):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    root, port, visits = manuals.root(bench, "postgresql"), free_port(), []
    hosts = [str(IPv4Address("127.1.0.1") + number) for number in range(servers)]
    listening = [
        await asyncio.start_server(partial(_serve, root, visits, number), host, port)
        for number, host in enumerate(hosts)
    ]
    otsing = bench.otsing(f"[crawl]\ndelay = {delay}\ntimeout = {delay / 2}\n")
    (otsing.folder / "seeds.txt").write_text("".join(f"http://{h}:{port}/\n" for h in hosts))
    end = (_WARM_UP_DELAYS + _MEASURED_DELAYS) * delay + 1

    def enough():
        return bool(visits) and time.monotonic() > visits[0].started + end

    try:
        crawl = partial(otsing.run, "crawl", "--seeds", "seeds.txt", interrupt_when=enough)
        return visits, await asyncio.to_thread(crawl)
    finally:
        for server in listening:
            server.close()


async def _serve(root: Path, visits: list[Visit], server: int, reader, writer) -> None:
    with suppress(ConnectionError, asyncio.IncompleteReadError):
        path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
        visit = Visit(server, time.monotonic())
        visits.append(visit)
        if server % _HANGING_ONE_IN == 1 and path != "/robots.txt":
            with suppress(ConnectionError):
                await reader.read()
            visit.ended = time.monotonic()
        else:
            body = _body(root, server, path)
            head = (
                f"HTTP/1.1 {'200 OK' if body else '404 Not Found'}\r\nContent-Type: text/html\r\n"
                f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
            )
            visit.ended, visit.page = time.monotonic(), bool(body)
            writer.write(head.encode() + body)
            await writer.drain()
    writer.close()


def _body(root: Path, server: int, path: str) -> bytes:
    """Every server has the PostgreSQL manual, but for the first, which never ends."""
    if server == 0 and path != "/robots.txt":
        stem = hash(path) % 10**9
        links = (f'<li><a href="/{stem}-{n}.html">Page {n}</a>' for n in range(_HUGE_LINKS))
        return f"<title>{path}</title><ul>{''.join(links)}</ul>".encode()
    file = root / (path.rpartition("/")[2] or "index.html")
    return file.read_bytes() if file.is_file() else b""
