"""The CPU time that parsing takes, on the manuals and on the articles."""

from time import process_time

import trafilatura

from otsing.model.page import Page
from otsing.parse.registry import parse
from tests.benchmarks import manuals
from tests.benchmarks.frame import Bench, Row
from tests.conformance.extraction import labelled_pages

_PEER_SAMPLE = 150  # pages


def run(bench: Bench) -> list[Row]:
    roots = [manuals.root(bench, name) for name in manuals.STANDARD]
    paths = [path for root in roots for path in sorted(root.rglob("*.html"))]
    sets = {
        "manual page": (5, [_page(path) for path in paths]),
        "article": (12, [page for _, page in labelled_pages(bench.data / "extraction")]),
    }
    return [
        _row(name, most, pages[:: 20 if bench.quick else 1]) for name, (most, pages) in sets.items()
    ]


def _page(path):
    url = f"http://manual.test/{path.parent.name}/{path.name}"
    return Page(url, path.read_bytes(), {"content-type": "text/html"})


def _row(name, most, pages):
    ours = _milliseconds(parse, pages)
    sample = pages[:: max(1, len(pages) // _PEER_SAMPLE)]
    peer = _milliseconds(lambda page: trafilatura.extract(page.body, fast=True), sample)
    return Row(
        f"CPU time to parse one {name}",
        f"{ours:.1f} ms",
        f"trafilatura (`fast`), main text alone: {peer:.0f} ms",
        f"under {most} ms",
        ours < most,
    )


def _milliseconds(work, pages):
    started = process_time()
    for page in pages:
        work(page)
    return (process_time() - started) * 1000 / len(pages)
