"""A large index for timing searches: pages of real paragraphs, on 2,000 hosts of very unequal size.

Pages go straight through the index writer, and the same titles and texts into a stock index and
into Meilisearch. All three are kept in `--sites`, and a load that was interrupted goes on where it
stopped. This builds them, and `large_search` measures:

    python -m tests.benchmarks.large_index --data DIR --pages 200000
"""

import json
import multiprocessing
import os
import random
import shutil
import time
from bisect import bisect
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import click
from lxml import html

from otsing.admin.index import ensure_index
from otsing.evaluation import collection
from otsing.index import bulk
from otsing.index.connection import Connection
from otsing.index.document import Document
from otsing.model import passages, urls
from otsing.model.document import Content
from otsing.model.signals import Anchor, Edition, PageKind, Signals
from otsing_local.opensearch import EmbeddedOpenSearch
from tests.benchmarks import manuals, meilisearch
from tests.benchmarks.command import Otsing
from tests.benchmarks.frame import Bench, say

HOSTS = 2000
ENGINES = ("otsing", "stock", "meilisearch")
_HOST_SHARES = list(accumulate(1 / rank**1.1 for rank in range(1, HOSTS + 1)))  # the first has 17%
_LANGUAGES = ["en"] * 8 + ["et", "ru"]  # of the hosts, in turn
_BATCH = 500
_STEP = 20_000  # pages between two notes of how far a load has come
_NEWEST = datetime(2026, 1, 1, tzinfo=UTC)
_FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@dataclass(frozen=True)
class Size:
    pages: int
    paragraphs: float = 6  # on the median page; the distribution is log-normal
    spread: float = 0.7

    @property
    def name(self) -> str:
        return f"large-{self.pages}x{self.paragraphs:g}"


LARGE = Size(200_000)
MILLION = Size(1_000_000, paragraphs=1, spread=0)
QUICK = Size(3000)


@dataclass(frozen=True)
class Prose:
    titles: list[str]
    paragraphs: list[str]  # in the order of their sources, so that neighbours share a subject


class LargeIndex:
    def __init__(self, bench: Bench, opensearch_url: str, size: Size) -> None:
        self.url, self.size, self.stock = opensearch_url, size, f"stock-{size.name}"
        self.folder = bench.sites / size.name
        self.folder.mkdir(parents=True, exist_ok=True)
        self.otsing = Otsing(self.folder, opensearch_url, size.name, "")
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

    def meilisearch(self):
        return meilisearch.running(self._bench.sites / "meilisearch", self.folder / "meilisearch")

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
        title, sections = chance.choice(prose.titles), []
        for line in range(3, len(blocks), 5):
            blocks.insert(line, heading := chance.choice(prose.titles))
            sections.append(passages.Section(line, heading, f"part-{line}", True))
        text = "\n".join(blocks)
        content = Content(
            title=title,
            headings=tuple(each.heading for each in sections),
            main_text=text,
            passages=passages.cut(text, sections),
            modified=_NEWEST - timedelta(days=chance.expovariate(1 / 700)),
        )
        rank = int(chance.expovariate(0.5))
        anchors = (Anchor(title, sites=rank // 8, inside=1),) if rank > 2 else ()
        signals = Signals(rank, rank // 8, anchors, clicks=max(1, 5 - rank), in_menu=rank > 6)
        return Document(
            f"https://www.host{host}.example/{number}.html",
            content,
            size=len(text),
            signals=replace(signals, **_place(number)),
            language=language,
        )

    def fill(self, engines=ENGINES) -> None:
        say(f"The prose has {sum(len(x.paragraphs) for x in self.prose.values()):,} paragraphs.")
        for engine in engines:
            started = time.monotonic()
            if getattr(self, f"_fill_{engine}")():
                say(f"Loading {engine} took {time.monotonic() - started:.0f} s.")

    def drop(self, engine: str) -> None:
        self._progress(engine).unlink(missing_ok=True)
        if engine == "otsing":
            self.otsing.connections().index.drop()
        elif engine == "stock":
            self._connection.call("DELETE", self.stock, ignore_unavailable=True)
        else:
            shutil.rmtree(self.folder / "meilisearch", ignore_errors=True)

    def _fill_otsing(self) -> bool:
        connections = self.otsing.connections()
        ensure_index(connections)  # which empties one of an older format
        if not (steps := self._steps_left("otsing", connections.index.pages)):
            return False
        # Forked, so that each has the prose; analysing the words is most of the work.
        options = {"mp_context": multiprocessing.get_context("fork"), "initializer": _keep}
        with (
            self._loading(connections.index.pages),
            ProcessPoolExecutor(initargs=[self], **options) as pool,
        ):
            for step in steps:
                list(pool.map(_write, _batches(step)))
                self._loaded("otsing", step)
        return True

    def _fill_stock(self) -> bool:
        if not self._connection.call("GET", self.stock, ignore_unavailable=True):
            self._connection.call("PUT", self.stock, {"settings": {"number_of_replicas": 0}})
        if not (steps := self._steps_left("stock", self.stock)):
            return False
        with self._loading(self.stock):
            for step in steps:
                sources = ((str(n), json.dumps(self._plain(n)).encode()) for n in step)
                actions = (bulk.action(self.stock, each, _id=id) for id, each in sources)
                bulk.send(self._connection, actions)
                self._loaded("stock", step)
        return True

    def _fill_meilisearch(self) -> bool:
        if not self._steps_left("meilisearch"):
            return False
        with self.meilisearch() as url:
            # All at once: it takes far longer over the same pages in several tasks.
            meilisearch.load(url, ({"id": n} | self._plain(n) for n in range(self.size.pages)))
        self._loaded("meilisearch", range(self.size.pages))
        return True

    def _plain(self, number: int) -> dict[str, str]:
        page = self.page(number)
        return {"url": page.url, "title": page.content.title, "text": page.content.main_text}

    def _progress(self, engine: str) -> Path:
        return self.folder / f"{engine}.loaded"

    def _loaded(self, engine: str, step: range) -> None:
        self._progress(engine).write_text(str(step.stop))
        say(f"{engine} has {step.stop:,} pages.")

    def _steps_left(self, engine: str, index: str | None = None) -> list[range]:
        noted, pages = self._progress(engine), self.size.pages
        loaded = int(noted.read_text()) if noted.exists() else 0
        if index:
            self._connection.call("POST", f"{index}/_refresh")
            if self._connection.call("GET", f"{index}/_count")["count"] < loaded:
                loaded = 0
        return [range(first, min(first + _STEP, pages)) for first in range(loaded, pages, _STEP)]

    @contextmanager
    def _loading(self, index: str):
        """With no refresh or sync meanwhile. Afterwards it is merged, as after a crawl."""
        call, quick = (
            self._connection.call,
            {"refresh_interval": -1, "translog.durability": "async"},
        )
        [found] = call("GET", f"{index}/_settings", flat_settings=True).values()
        usual = {name: found["settings"].get(f"index.{name}") for name in quick}
        call("PUT", f"{index}/_settings", quick)
        try:
            yield
        finally:
            call("PUT", f"{index}/_settings", usual)
        call("POST", f"{index}/_refresh")
        call("POST", f"{index}/_forcemerge", max_num_segments=1, seconds=3600)


def _keep(index: LargeIndex) -> None:
    global _pages, _writer
    _pages, _writer = index, index.otsing.connections().index


def _write(numbers: range) -> None:
    pages = {urls.page_id(page.url): page for page in map(_pages.page, numbers)}
    if refused := _writer.write(pages, version=1):
        raise RuntimeError(f"OpenSearch refused pages: {refused}")


def _batches(numbers: range) -> list[range]:
    return [numbers[at : at + _BATCH] for at in range(0, len(numbers), _BATCH)]


@contextmanager
def kept(bench: Bench, size: Size, opensearch_url: str | None = None):
    """In that OpenSearch, or else in one of its own, which is left as it was found."""
    with ExitStack() as stack:
        if not opensearch_url:
            server = EmbeddedOpenSearch(bench.sites / "large-index", say)
            if not server.url():
                stack.callback(server.stop)
            opensearch_url = server.start()
        yield LargeIndex(bench, opensearch_url, size)


def index_options(command):
    """For a command that is given a `LargeIndex`."""

    @click.command(help=command.__doc__)
    @click.option("--data", type=_FOLDER, help="The public test data.")
    @click.option("--sites", type=_FOLDER, default=".build/sites", help="Where all is kept.")
    @click.option("--pages", type=click.IntRange(1), default=LARGE.pages, show_default=True)
    @click.option("--opensearch", metavar="URL", help="Use this one, and start none.")
    def run_with_index(data, sites, pages, opensearch, **options):
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        sites.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            bench = Bench(data, sites, sites, False, "", sites, stack)
            command(stack.enter_context(kept(bench, Size(pages), opensearch)), **options)

    return run_with_index


@click.argument("engines", nargs=-1, type=click.Choice(ENGINES))
@click.option("--again", is_flag=True, help="Empty them first.")
@index_options
def main(index: LargeIndex, engines, again: bool) -> None:
    """Load the named engines, or all three."""
    if again:
        for engine in engines or ENGINES:
            index.drop(engine)
    index.fill(engines or ENGINES)


def _place(number: int) -> dict:
    """As on real sites: of 20 pages, three are editions of one, five posts and one a listing."""
    series, at = divmod(number, 20)
    if at < 3:
        return {"edition": Edition(str(series), str(2026 - at), at)}
    kind = PageKind.POST if at < 8 else PageKind.LISTING if at == 8 else PageKind.STANDING
    return {"page_kind": kind}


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


if __name__ == "__main__":
    main()
