"""Each kind of query on 200,000 pages, beside the stock query; and searches a second under load.

The first run loads the index, which takes about eight minutes. Later runs find it in `--sites`.
"""

import random
import re
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle
from urllib.parse import urlencode, urlsplit

from tests.benchmarks import large_index
from tests.benchmarks.command import Otsing
from tests.benchmarks.frame import Row, say
from tests.benchmarks.latency import stock_query, timed

MOST_TIMES = {"auto": 2, "all": 3, "any": 3}
_VISITORS = 16
_COMMON = 300  # the commonest words, of which the first are function words


def run(bench) -> list[Row]:
    return measure(bench, large_index.QUICK if bench.quick else large_index.LARGE)


def measure(bench, size: large_index.Size) -> list[Row]:
    count, seconds = (5, 2) if bench.quick else (40, 10)
    with large_index.kept(bench, size) as index:
        queries = Queries(index.prose["en"].paragraphs)
        with Otsing(bench.folder(), index.url, index.prefix, "").serving() as site:
            servers = Servers(site, index)
            say("Warming up.")
            for asks in (servers.ours, servers.stock):
                _a_second(asks, queries.mixed(2000), 2 * seconds, visitors=4)
            rows = [
                row
                for kind, make in queries.kinds().items()
                for row in _kind(
                    servers, kind, [[make() for _ in range(count)] for _ in MOST_TIMES]
                )
            ]
            rows += [_slowest(servers, queries), _load(servers, queries.mixed(5000), seconds)]
    return [Row(f"{size.pages:,} pages, {what}", *rest) for what, *rest in rows]


class Queries:
    """Words that follow each other in the prose. Each call gives another query."""

    def __init__(self, paragraphs: list[str]) -> None:
        self._chance = random.Random(1)
        worded = (re.findall(r"[a-z]{2,}", text.lower()) for text in paragraphs)
        self._paragraphs = [words for words in worded if len(words) >= 12]
        counts = Counter(word for words in self._paragraphs for word in set(words))
        self._common = [word for word, _ in counts.most_common(_COMMON)]
        self._rare = sorted(word for word, n in counts.items() if n <= 3 and len(word) > 4)

    def kinds(self):
        pick = self._chance.choice
        long = [word for word in self._common if len(word) > 4]
        return {
            "a rare word": lambda: pick(self._rare),
            "a common word": lambda: pick(long),
            "two or three words": lambda: self._row(2, 3),
            "six to nine words": lambda: self._row(6, 9),
            "a prefix": lambda: self._row(1, 1, shortest=5)[: pick((3, 4))] + "*",
        }

    def mixed(self, count: int) -> list[str]:
        kinds = cycle(self.kinds().values())
        return [next(kinds)() for _ in range(count)]

    def at_the_limits(self) -> dict[str, str]:
        words = self._common[:64]
        starts = list(dict.fromkeys(f"{word[:2]}*" for word in self._common))[:64]
        pairs = [f'"{one} {other}"' for one, other in zip(words[:32], cycle(words[:4]))]
        return {
            "the 64 commonest words": " ".join(words),
            "64 words of a text": " ".join(next(x for x in self._paragraphs if len(x) > 64)[:64]),
            "64 short prefixes": " ".join(starts),
            "64 short prefixes with OR": " OR ".join(starts),
            "32 phrases with OR": " OR ".join(pairs),
            "63 exclusions": " -".join(reversed(words)),
            "16 typos": " ".join(f"{word}q" for word in self._common[-16:]),
            "12 joined words": " ".join(
                f"{a}{b.title()}" for a, b in zip(words[:12], cycle(words[1:3]))
            ),
        }

    def _row(self, fewest: int, most: int, shortest: int = 0) -> str:
        length = self._chance.randint(fewest, most)
        while (
            len(words := [x for x in self._chance.choice(self._paragraphs) if len(x) >= shortest])
            < length
        ):
            pass
        start = self._chance.randint(0, len(words) - length)
        return " ".join(words[start : start + length])


class Servers:
    """Each method gives the milliseconds for one search, on its thread's kept connection."""

    def __init__(self, site: str, index: large_index.LargeIndex) -> None:
        self._site, self._index, self._kept = site, index, threading.local()

    def ours(self, query: str, **parameters) -> float:
        path = f"/api/search?{urlencode({'q': query, 'match': 'auto', **parameters})}"
        return self._timed(self._site, path)

    def stock(self, query: str) -> float:
        return self._timed(self._index.url, f"/{self._index.stock}/_search", stock_query(query))

    def _timed(self, url: str, *request) -> float:
        connections = vars(self._kept)
        if url not in connections:
            connections[url] = HTTPConnection(urlsplit(url).netloc)
        return timed(connections[url], *request)[0]

    def hang_up(self) -> None:
        for connection in vars(self._kept).values():
            connection.close()


def _kind(servers: Servers, kind: str, queries: list[list[str]]):
    for (match, most), asked in zip(MOST_TIMES.items(), queries, strict=True):
        races = [(servers.ours(query, match=match), servers.stock(query)) for query in asked]
        ours, stock = (statistics.median(side) for side in zip(*races, strict=True))
        measured = f"median {ours:.0f} ms: {ours / stock:.1f} times"
        yield (
            f"{kind}, `{match}`",
            measured,
            f"{stock:.0f} ms",
            f"{most} times",
            ours <= most * stock,
        )
    servers.hang_up()


def _slowest(servers: Servers, queries: Queries):
    ways = [{"match": match} for match in MOST_TIMES] + [
        {"match": "any", "model": "vsm"},
        {"match": "any", "sort": "date", "facets": "true"},
        {"match": "any", "page": 50},
    ]
    times = {
        f"{name}, {urlencode(way)}": servers.ours(query, **way)
        for name, query in queries.at_the_limits().items()
        for way in ways
    }
    servers.hang_up()
    say("\n".join(f"{each:6.0f} ms  {name}" for name, each in times.items()))
    name, slowest = max(times.items(), key=lambda each: each[1])
    what = f"the slowest of {len(times)} searches at the limits"
    return what, f"{slowest:.0f} ms ({name})", "", "1 s", slowest <= 1000


def _load(servers: Servers, queries: list[str], seconds: float):
    ours, stock = (_a_second(asks, queries, seconds) for asks in (servers.ours, servers.stock))
    return f"searches a second with {_VISITORS} visitors", f"{ours:.0f}", f"{stock:.0f}"


def _a_second(asks, queries: list[str], seconds: float, visitors: int = _VISITORS) -> float:
    started, waiting = time.monotonic(), cycle(queries)

    def visit(_) -> int:
        answered = 0
        while time.monotonic() - started < seconds:
            asks(next(waiting))
            answered += 1
        asks.__self__.hang_up()
        return answered

    with ThreadPoolExecutor(visitors) as pool:
        return sum(pool.map(visit, range(visitors))) / (time.monotonic() - started)
