"""How early the right page is among the first five, while a term is being typed.

The terms are every fourth entry of the PostgreSQL manual's own index, typed a letter at a time.
"""

import json
import urllib.request
from statistics import fmean
from urllib.error import HTTPError
from urllib.parse import urlencode

from tests.benchmarks import manuals
from tests.benchmarks.frame import Row

_SHOWN = 5
_FIRST_SEARCH = 3  # letters
_BY = (3, 4, 5, 8)


def run(bench) -> list[Row]:
    lines = (bench.data / "known-item" / "postgresql.tsv").read_text().splitlines()
    entries = [line.split("\t") for line in lines[:: 100 if bench.quick else 4]]
    root = manuals.root(bench, "postgresql")
    with manuals.serving(bench, [root], hidden=["/bookindex.html"]) as served:
        otsing, (front,) = manuals.crawl(bench, served).otsing, served.urls
    terms = [(term, {front + page for page in pages.split()}) for term, pages in entries]
    with otsing.serving() as site:
        ours, whole = (
            _figures([(term, letters_needed(site, term, right, way)) for term, right in terms])
            for way in ({"partial": "true"}, {})
        )
    return [Row(f"Typing, {what}", ours[what], f"without partial {whole[what]}") for what in ours]


def letters_needed(site: str, term: str, right: set[str], parameters: dict) -> int | None:
    for length in range(min(_FIRST_SEARCH, len(term)), len(term) + 1):
        query = urlencode({"q": term[:length], "match": "auto", "size": _SHOWN} | parameters)
        try:
            with urllib.request.urlopen(f"{site}/api/search?{query}") as response:
                if right.intersection(each["url"] for each in json.load(response)["results"]):
                    return length
        except HTTPError as error:
            if error.code != 400:  # a beginning such as "$" is no query yet
                raise
    return None


def _figures(needed: list[tuple[str, int | None]]) -> dict[str, str]:
    found = [(term, length) for term, length in needed if length]
    by = {f"found by letter {n}": sum(length <= n for _, length in found) for n in _BY}
    shares = {what: count / len(needed) for what, count in (by | {"found": len(found)}).items()}
    shares["share of a term that is typed"] = fmean((n or len(x)) / len(x) for x, n in needed)
    return {what: f"{share:.0%}" for what, share in shares.items()}
