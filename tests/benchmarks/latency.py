"""/api/search over HTTP against a stock multi_match with highlighting, sent straight to OpenSearch.

The stock index holds the same titles and main texts under the default mapping. Each query goes to
both in turn, on kept connections, after a warm-up with other queries. Otsing's cache is off.
"""

import json
import random
import re
import statistics
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from opensearchpy import OpenSearch, helpers

from otsing.storage import documents
from tests.benchmarks import manuals
from tests.benchmarks.frame import Row

CASES = {
    "as the page asks": {"match": "auto"},
    "as the API asks": {},
    "no limit per site": {"per_site": 0},
    "no limit per site, any word": {"per_site": 0, "match": "any"},
}


def run(bench):
    return compare(bench, bench.once(manuals.standard_crawl).otsing)


def compare(bench, otsing):
    """The rows for any crawled installation."""
    stock, titles = _stock_index(bench, otsing)
    queries = _queries(titles, 100 if bench.quick else 600)
    warm_up, measured = queries[: len(queries) // 2], queries[len(queries) // 2 :]
    with (
        otsing.serving() as url,
        closing(HTTPConnection(urlsplit(url).netloc)) as ours,
        closing(HTTPConnection(urlsplit(bench.opensearch_url).netloc)) as theirs,
    ):

        def race(query, parameters):
            path = f"/api/search?{urlencode({'q': query, **parameters})}"
            return timed(ours, path), timed(theirs, f"/{stock}/_search", stock_query(query))

        for parameters in CASES.values():
            for query in warm_up:
                race(query, parameters)
        return [
            _row(f"{len(titles):,} pages, {name}", [race(query, parameters) for query in measured])
            for name, parameters in CASES.items()
        ]


def _stock_index(bench, otsing):
    client, name, titles = OpenSearch(bench.opensearch_url, timeout=120), bench.prefix(), {}
    store = documents.DocumentStore(otsing.connections().bucket)

    def pages():
        for segment in store.segments(limit=1_000_000):
            for id, frame in store.read(segment).items():
                page = documents.decode(frame)
                titles[id] = page.content.title
                yield {
                    "_id": id,
                    "url": page.url,
                    "title": titles[id],
                    "text": page.content.main_text,
                }

    client.indices.create(index=name, body={"settings": {"number_of_replicas": 0}})
    helpers.bulk(client, pages(), index=name, chunk_size=100)
    client.indices.refresh(index=name)
    return name, sorted(titles.values())


def _queries(titles, count):
    """One to three words that follow each other in a title, rare and common alike."""
    chance, queries = random.Random(1), []
    worded = [words for title in titles if (words := re.findall(r"[^\W\d_]{2,}", title.lower()))]
    for words in chance.choices(worded, k=count):
        start = chance.randrange(len(words))
        queries.append(" ".join(words[start : start + chance.randint(1, 3)]))
    return queries


def stock_query(query):
    kind = "phrase_prefix" if query.endswith("*") else "best_fields"
    return {
        "query": {"multi_match": {"query": query, "fields": ["title", "text"], "type": kind}},
        "highlight": {"fields": {"text": {}}, "max_analyzer_offset": 999_999},
        "_source": ["url", "title"],
        "size": 20,
    }


def timed(connection, path, body=None):
    """Milliseconds to the last byte, and the number of results."""
    started = time.perf_counter()
    headers = {"Content-Type": "application/json", "Cache-Control": "no-cache"}
    connection.request("GET", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    text = response.read()
    milliseconds = (time.perf_counter() - started) * 1000
    if response.status != 200:
        raise RuntimeError(f"{path}: {response.status} {text[:300]}")
    answer = json.loads(text)
    return milliseconds, len(answer["hits"]["hits"] if body else answer["results"])


def _row(name, races):
    ours, stock = (_figures(side) for side in zip(*races, strict=True))
    shown = "median {:.1f} ms, p95 {:.1f} ms ({:.0f} results a query)"
    return Row(
        f"`/api/search`, {name}",
        shown.format(*ours),
        f"stock OpenSearch: {shown.format(*stock)}",
        "no slower",
        ours[0] <= stock[0] and ours[1] <= stock[1],
    )


def _figures(side):
    times, results = zip(*side, strict=True)
    return statistics.median(times), statistics.quantiles(times, n=20)[-1], statistics.mean(results)
