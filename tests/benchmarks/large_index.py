"""A large index for timing searches: pages of real paragraphs, on 2,000 hosts of very unequal size.

Pages go straight through the index writer, and the same titles and texts into a stock index. Both
are kept, in an OpenSearch of their own, and a load that was interrupted goes on where it stopped.
"""

import json
import random
import time
from bisect import bisect
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import accumulate

from lxml import html

from otsing.evaluation import collection
from otsing.index import bulk
from otsing.index.connection import Connection
from otsing.index.document import Document
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.model.document import Content, Heading
from otsing.model.signals import Anchor, Signals
from otsing_local.opensearch import EmbeddedOpenSearch
from tests.benchmarks import manuals
from tests.benchmarks.frame import say

HOSTS = 2000
_HOST_SHARES = list(accumulate(1 / rank**1.1 for rank in range(1, HOSTS + 1)))  # the first has 17%
_LANGUAGES = ["en"] * 8 + ["et", "ru"]  # of the hosts, in turn
_BATCH = 500
_NEWEST = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Size:
    name: str
    pages: int
    paragraphs: float  # on the median page; the distribution is log-normal
    spread: float


LARGE = Size("large", 200_000, paragraphs=6, spread=0.7)
MILLION = Size("million", 1_000_000, paragraphs=1, spread=0)
QUICK = Size("quick", 3000, paragraphs=6, spread=0.7)


@dataclass(frozen=True)
class Prose:
    titles: list[str]
    paragraphs: list[str]  # in the order of their sources, so that neighbours share a subject


class LargeIndex:
    def __init__(self, bench, opensearch_url: str, size: Size) -> None:
        self.url, self.size = opensearch_url, size
        self.prefix, self.stock = size.name, f"stock-{size.name}"
        self._bench = bench
        self._connection = Connection(opensearch_url)

    @cached_property
    def prose(self) -> dict[str, Prose]:
        """By language: three manuals in English, and LibreOffice's help in the others."""
        kept = self._bench.sites / "prose.json"
        if not kept.exists():
            found = {code: _help(self._bench, code) for code in ("et", "ru")}
            kept.write_text(json.dumps(found | {"en": _manuals(self._bench)}))
        return {code: Prose(*each) for code, each in json.loads(kept.read_text()).items()}

    def page(self, number: int) -> Document:
        """Its paragraphs are from two places in the prose, so that no two pages are the same."""
        chance = random.Random(number)
        host = bisect(_HOST_SHARES, chance.random() * _HOST_SHARES[-1])
        language = _LANGUAGES[host % len(_LANGUAGES)]
        prose = self.prose[language]
        places = [chance.randrange(len(prose.paragraphs)) for _ in range(2)]
        count = max(1, round(self.size.paragraphs * chance.lognormvariate(0, self.size.spread)))
        near = (chance.choice(places) - chance.randrange(200) for _ in range(count))
        blocks = [prose.paragraphs[at] for at in near]
        title, outline = chance.choice(prose.titles), []
        for line in range(3, len(blocks), 5):
            blocks.insert(line, heading := chance.choice(prose.titles))
            outline.append(Heading(line, heading, f"part-{line}"))
        content = Content(
            title=title,
            headings=tuple(each.text for each in outline),
            main_text="\n".join(blocks),
            outline=tuple(outline),
            modified=_NEWEST - timedelta(days=chance.expovariate(1 / 700)),
        )
        rank = int(chance.expovariate(0.5))
        anchors = (Anchor(title, sites=rank // 8, inside=1),) if rank > 2 else ()
        return Document(
            f"https://www.host{host}.example/{number}.html",
            content,
            size=len(content.main_text),
            signals=Signals(rank=rank, sites=rank // 8, anchors=anchors),
            language=language,
        )

    def fill(self) -> None:
        index, call = PageIndex.connect(self.url, self.prefix), self._connection.call
        if index.ensure():
            call("DELETE", self.stock, ignore_unavailable=True)
            index.drop()
            index.ensure()
            call("PUT", self.stock, {"settings": {"number_of_replicas": 0}})
        both = f"{index.pages},{self.stock}"
        call("POST", f"{both}/_refresh")
        loaded = min(index.count(), call("GET", f"{self.stock}/_count")["count"])
        if loaded >= self.size.pages:
            return
        call("PUT", f"{both}/_settings", {"refresh_interval": -1})
        started = time.monotonic()
        for first in range(loaded // _BATCH * _BATCH, self.size.pages, _BATCH):
            pages = {urls.page_id(x.url): x for x in map(self.page, range(first, first + _BATCH))}
            index.write(pages, version=1)
            bulk.send(self._connection, map(self._stock_action, pages, pages.values()))
            if (first + _BATCH) % 10_000 == 0:
                say(f"Loaded {first + _BATCH:,} pages in {time.monotonic() - started:.0f} s.")
        call("PUT", f"{both}/_settings", {"refresh_interval": "5s"})
        call("POST", f"{both}/_refresh")
        call("POST", f"{both}/_flush")

    def _stock_action(self, id: str, page: Document) -> bytes:
        source = {"url": page.url, "title": page.content.title, "text": page.content.main_text}
        return bulk.action(self.stock, json.dumps(source).encode(), _id=id)


@contextmanager
def kept(bench, size: Size):
    """The index of that size, loaded if need be. Its server is left as it was found."""
    server = EmbeddedOpenSearch(bench.sites / f"{size.name}-index", say)
    was_running = server.url()
    try:
        index = LargeIndex(bench, server.start(), size)
        index.fill()
        yield index
    finally:
        if not was_running:
            server.stop()


def _manuals(bench) -> tuple[list[str], list[str]]:
    titles, paragraphs = [], []
    for name in ("postgresql", "python", "handbook-en"):
        for path in sorted(manuals.root(bench, name).rglob("*.html")):
            page = html.parse(path)
            titles += [x.text_content().strip("¶") for x in page.iter("h1", "h2", "h3")]
            paragraphs += [x.text_content() for x in page.xpath("//p | //div[@class='para']")]
    return _usable(titles, paragraphs)


def _help(bench, language: str) -> tuple[list[str], list[str]]:
    docs = collection.read(bench.data / "ir" / f"lohelp-{language}").docs
    pieces = (
        words[at : at + 40] for words in (x.text.split() for x in docs) for at in _cuts(words)
    )
    return _usable(
        [doc.title or " ".join(doc.text.split()[:4]) for doc in docs], map(" ".join, pieces)
    )


def _cuts(words: list[str]) -> range:
    return range(0, len(words), 40)


def _usable(titles, paragraphs) -> tuple[list[str], list[str]]:
    titles, paragraphs = (
        dict.fromkeys(" ".join(text.split()) for text in each) for each in (titles, paragraphs)
    )
    return [x for x in titles if 3 < len(x) < 80], [x for x in paragraphs if len(x) >= 100]
