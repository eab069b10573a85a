"""Whole sites, with their old editions, archives, listings and templates.

Each is crawled with default settings, and judged by the list that a visitor gets.
"""

import json
import re
import tarfile
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from urllib.parse import urlencode

from tests.benchmarks import manuals
from tests.benchmarks.command import free_port
from tests.benchmarks.frame import Bench, Row

TARGETS = {"university": 0.75, "accumulo": 0.92}

_SERVER = """server {{
    listen 127.0.0.1:{port}; root "{root}/$host"; absolute_redirect off; error_log stderr crit;
    types {{ text/html html; text/plain txt; application/xml xml; application/pdf pdf; }}
    try_files $uri $uri.html $uri/ =404;
}}"""


def run(bench: Bench) -> list[Row]:
    rows = []
    for name in ["accumulo"] if bench.quick else TARGETS:
        with serving(bench, name) as (front_pages, settings):
            otsing = bench.otsing(settings)
            otsing.run("crawl", "--delay", 0, *front_pages)
        with otsing.serving() as site:
            queries = read(bench.data / "sites" / f"{name}.tsv")
            mean = fmean(reciprocal_rank(right, search(site, text)) for text, right in queries)
        verdict = {"target": f"{TARGETS[name]:.2f}", "met": mean >= TARGETS[name]}
        rows.append(Row(f"The site {name}, MRR@10", f"{mean:.3f}", **verdict))
    return rows


@contextmanager
def serving(bench: Bench, name: str):
    """Yields the front page of each of the site's hosts, and the settings that lead there."""
    root, port = bench.folder(), free_port()
    with tarfile.open(bench.data / "sites" / f"{name}.tar.xz") as archive:
        archive.extractall(root, filter="data")
    with manuals.nginx(bench, _SERVER.format(port=port, root=root), "127.0.0.1", port):
        front_pages = [f"http://{host.name}/" for host in sorted(root.iterdir())]
        yield front_pages, f'[connect_to]\n"*.test" = "127.0.0.1:{port}"\n'


def read(path: Path) -> list[tuple[str, list[str]]]:
    """Each query, and the pages of which any one is right."""
    lines = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [(text, pages.split()) for text, pages in lines]


def search(site: str, text: str) -> list[str]:
    parameters = urlencode({"q": text, "match": "auto", "size": 10})
    with urllib.request.urlopen(f"{site}/api/search?{parameters}") as response:
        return [result["url"] for result in json.load(response)["results"]]


def reciprocal_rank(right: list[str], found: list[str]) -> float:
    pages = set(map(_page, right))
    return next((1 / rank for rank, url in enumerate(found[:10], 1) if _page(url) in pages), 0)


def _page(url: str) -> str:
    """`/a`, `/a/`, `/a.html` and `/a/index.html` are one page."""
    return re.sub(r"(/index\.html|\.html|/)$", "", url)
