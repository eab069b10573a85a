"""How early each crawl order reaches the pages that matter, as the server's log shows it."""

import re
from collections import Counter
from html.parser import HTMLParser
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote, urljoin, urlsplit

from matplotlib.figure import Figure

from otsing.model.settings import Order
from tests.benchmarks import manuals
from tests.benchmarks.frame import Bench, Row, say

TOPICS = {"postgresql": "replication", "python": "socket"}
QUICK_TOPICS = {"handbook-id": "apt"}
MOST_LINKED = 0.1  # of the pages
MENTIONS = 10  # a page is on the topic with this many, or with the word in its title
AIMED_AT_LINKS = (Order.BACKLINKS, Order.PAGERANK)


class Reading(HTMLParser):
    """A page as a reader other than Otsing's own sees it."""

    def __init__(self, root: Path, path: str) -> None:
        super().__init__()
        self.path, self.links, self.title, self.text = path, set(), "", []
        self.feed((root / path[1:]).read_text(errors="replace"))

    def handle_starttag(self, tag, attrs):
        href = dict(attrs).get("href")
        if tag == "a" and href and not urlsplit(href).netloc:
            self.links.add(page_of(urljoin(self.path, href)))

    def handle_data(self, data):
        self.text.append(data)
        if self.lasttag == "title":
            self.title += data

    def is_about(self, word: str) -> bool:
        mention = re.compile(rf"\b{word}s?\b", re.IGNORECASE)
        mentions = len(mention.findall(" ".join(self.text)))
        return bool(mention.search(self.title)) or mentions >= MENTIONS


def run(bench: Bench) -> list[Row]:
    topics = QUICK_TOPICS if bench.quick else TOPICS
    figure = Figure(figsize=(11, 4.2 * len(topics)), dpi=100, layout="constrained")
    panels = figure.subplots(len(topics), 2, squeeze=False)
    rows = []
    for (manual, topic), (left, right) in zip(topics.items(), panels, strict=True):
        root = manuals.root(bench, manual)
        fetched = {order: fetch_order(bench, root, order, topic) for order in Order}
        pages = [Reading(root, path) for path in fetched[Order.BFS]]
        for order, paths in fetched.items():
            if missed := set(paths) ^ set(fetched[Order.BFS]):
                raise RuntimeError(f"{order} and bfs differ in {len(missed)} pages of {manual}")

        linked = most_linked(pages)
        curves = {order: curve(paths, linked) for order, paths in fetched.items()}
        what = f"{manual}: the {len(linked)} most-linked of {len(pages):,} pages"
        draw(left, what, curves, len(linked))
        rows += [row(what, order, curves, order in AIMED_AT_LINKS) for order in list(Order)[1:]]

        about = {page.path for page in pages if page.is_about(topic)}
        curves = {order: curve(fetched[order], about) for order in (Order.BFS, Order.SIMILARITY)}
        what = f"{manual}: the {len(about)} pages on {topic}"
        draw(right, what, curves, len(about))
        rows.append(row(what, Order.SIMILARITY, curves, aimed=True))
    figure.savefig(bench.out / "crawl-orders.png")
    say(f"The plot is in {bench.out / 'crawl-orders.png'}.")
    return rows


def fetch_order(bench: Bench, root: Path, order: Order, topic: str) -> list[str]:
    say(f"Crawling {root} in {order} order.")
    with manuals.serving(bench, [root]) as served:
        otsing = bench.otsing(f'[crawl]\ndelay = 0\norder = "{order}"\ntopic = "{topic}"\n')
        otsing.run("crawl", *served.urls)
        paths = [page_of(hit.url) for hit in served.hits() if hit.status == 200]
    return [path for path in dict.fromkeys(paths) if path.endswith(".html")]


def page_of(url: str) -> str:
    path = unquote(urlsplit(url).path)
    return f"{path}index.html" if path.endswith("/") else path


def most_linked(pages: list[Reading]) -> set[str]:
    """By the number of other pages that link to each. Those tied with the last count too."""
    scored_by = Counter(link for page in pages for link in page.links - {page.path})
    counts = sorted((scored_by[page.path] for page in pages), reverse=True)
    least = counts[round(len(pages) * MOST_LINKED) - 1]
    return {page.path for page in pages if scored_by[page.path] >= least}


def curve(fetched: list[str], wanted: set[str]) -> list[float]:
    """The share of the wanted pages in hand before the first fetch, and after each."""
    return [n / len(wanted) for n in accumulate((path in wanted for path in fetched), initial=0)]


def row(what: str, order: Order, curves: dict[Order, list[float]], aimed: bool) -> Row:
    def summary(shares):
        return f"{shares[len(shares) // 4]:.0%} at a quarter, area {fmean(shares):.2f}"

    measured, peer = summary(curves[order]), f"bfs: {summary(curves[Order.BFS])}"
    if not aimed:
        return Row(f"{what}, {order}", measured, peer)
    better = fmean(curves[order]) > fmean(curves[Order.BFS])
    return Row(f"{what}, {order}", measured, peer, "a greater area than bfs", better)


def draw(axes, title: str, curves: dict[Order, list[float]], wanted: int) -> None:
    pages = len(curves[Order.BFS]) - 1
    crawled = [100 * n / pages for n in range(pages + 1)]
    axes.plot([0, 100 * wanted / pages, 100], [0, 100, 100], ":", color="grey", label="ideal")
    axes.plot([0, 100], [0, 100], "--", color="lightgrey", label="random")
    for order, shares in curves.items():
        color = "black" if order is Order.BFS else f"C{list(Order).index(order) - 1}"
        axes.plot(crawled, [100 * share for share in shares], color=color, label=order)
    axes.set(title=title, xlabel="Site crawled, %", ylabel="Those pages fetched, %")
    axes.legend(loc="lower right")
