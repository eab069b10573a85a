"""Queries as visitors type them: questions, paraphrases, keywords, typos, variants, identifiers.

Their sites are crawled into one index, which is searched with match=auto, per_site=0 and no filter.
"""

import json
import urllib.request
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple
from urllib.parse import urlencode

from tests.benchmarks import manuals
from tests.benchmarks.frame import Row

_WITHOUT_MODEL = {"all": 0.70, "keyword": 0.78}
_WITH_MODEL = {"all": 0.72, "question": 0.58, "keyword": 0.78, "identifier": 0.76}
_MOST_EMPTY = 1


class Query(NamedTuple):
    kind: str
    site: str
    text: str
    pages: list[str]  # any one of them is right


def run(bench) -> list[Row]:
    queries = read(bench.data / "known-item" / "visitors.tsv")
    if bench.quick:
        queries = [query for query in queries if query.site == "handbook-en"]
    sites = list(dict.fromkeys(query.site for query in queries))
    roots = [manuals.root(bench, site) for site in sites]
    with manuals.serving(bench, roots, hidden=["/bookindex.html"]) as served:
        otsing = manuals.crawl(bench, served).otsing
        front_pages = dict(zip(sites, served.urls, strict=True))
        rows = _rows("Visitors", otsing, queries, front_pages, _WITHOUT_MODEL)
        if not bench.quick:
            (otsing.folder / "otsing.toml").write_text("[search]\nsemantic = true\n")
            otsing.run("crawl", "--delay", 0)  # exits when the stored pages are embedded
            rows += _rows("Visitors with semantic", otsing, queries, front_pages, _WITH_MODEL)
    return rows


def read(path) -> list[Query]:
    lines = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines())
    return [Query(kind, site, text, pages.split()) for kind, site, text, pages in lines]


def reciprocal_rank(query: Query, front_page: str, found: list[str]) -> float:
    right = {front_page + page for page in query.pages}
    return next((1 / rank for rank, url in enumerate(found[:10], 1) if url in right), 0)


def _rows(name, otsing, queries, front_pages, targets) -> list[Row]:
    ranks, empty = defaultdict(list), 0
    with otsing.serving() as site:
        for query in queries:
            found = _search(site, query.text)
            empty += not found
            for kind in ("all", query.kind):
                ranks[kind].append(reciprocal_rank(query, front_pages[query.site], found))
    rows = []
    for kind, each in ranks.items():
        mean, target = fmean(each), targets.get(kind)
        verdict = {"target": f"{target:.2f}", "met": mean >= target} if target else {}
        rows.append(Row(f"{name}, MRR@10, {kind}", f"{mean:.3f}", **verdict))
    verdict = {"target": f"at most {_MOST_EMPTY}", "met": empty <= _MOST_EMPTY}
    return [*rows, Row(f"{name}, empty answers", f"{empty} of {len(queries)}", **verdict)]


def _search(site: str, text: str) -> list[str]:
    parameters = urlencode({"q": text, "match": "auto", "per_site": 0, "size": 10})
    with urllib.request.urlopen(f"{site}/api/search?{parameters}") as response:
        return [result["url"] for result in json.load(response)["results"]]
