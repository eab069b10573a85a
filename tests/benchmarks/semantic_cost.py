"""What `search.semantic` costs: to embed a page, and to answer a question on one core.

Each question is asked once of each server, so the model encodes it and no cache answers for it.
"""

import statistics
import time
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlencode

import psutil

from tests.benchmarks import manuals, visitors
from tests.benchmarks.frame import Row

_ON = "[search]\nsemantic = true\n"
_MOST_MILLISECONDS = 60


def run(bench) -> list[Row]:
    site = "handbook-en" if bench.quick else "postgresql"
    with manuals.serving(bench, [manuals.root(bench, site)]) as served:
        crawl = manuals.crawl(bench, served)
    otsing, settings = crawl.otsing, crawl.otsing.folder / "otsing.toml"
    queries = visitors.read(bench.data / "known-item" / "visitors.tsv")
    questions = [q.text for q in queries if q.site == site and q.kind in ("question", "paraphrase")]

    settings.write_text(_ON)
    otsing.run("settings", "apply")  # fetches the model
    embedding = otsing.run("crawl")
    with _on_one_core(), otsing.serving() as by_meaning:
        _timed(by_meaning, "start")
        settings.write_text("")  # a server keeps the settings that it started with
        with otsing.serving() as by_words:
            for text in (q.text for q in queries if q.text not in questions):  # a warm-up
                _timed(by_meaning, text), _timed(by_words, text)
            added = [_timed(by_meaning, text) - _timed(by_words, text) for text in questions]

    median, p95 = statistics.median(added), statistics.quantiles(added, n=20)[-1]
    return [
        Row(
            f"Embedding {crawl.pages:,} stored pages",
            f"{embedding.seconds:.0f} s; {1000 * embedding.cpu_seconds / crawl.pages:.0f} ms of CPU"
            f" a page; {embedding.peak_bytes / 1e6:,.0f} MB",
        ),
        Row(
            "Time that semantic search adds to a question",
            f"median {median:.0f} ms, p95 {p95:.0f} ms",
            target=f"at most {_MOST_MILLISECONDS} ms",
            met=p95 <= _MOST_MILLISECONDS,
        ),
    ]


@contextmanager
def _on_one_core():
    """For this process, and those that it starts."""
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[:1])
    try:
        yield
    finally:
        process.cpu_affinity(cores)


def _timed(site: str, text: str) -> float:
    parameters, started = urlencode({"q": text, "match": "auto"}), time.perf_counter()
    with urllib.request.urlopen(f"{site}/api/search?{parameters}") as response:
        response.read()
    return 1000 * (time.perf_counter() - started)
