"""From the seeds to searchable, link analysis included, on the manuals; and the same again.

As a user first meets them, Otsing and the peer each get an OpenSearch that has only just started.
"""

from tests.benchmarks import manuals, scrapy_peer
from tests.benchmarks.frame import Bench, Row

_AGAIN_TARGET = 3


def run(bench: Bench) -> list[Row]:
    with manuals.serving(bench, manuals.standard_roots(bench)) as served:
        with bench.on_a_new_server() as ours:
            first = manuals.crawl(ours, served)
            earlier = len(served.hits())
            again = first.otsing.run("crawl", "--again", "--delay", 0)
            unchanged = sum(hit.status == 304 for hit in served.hits()[earlier:])
        with bench.on_a_new_server() as theirs:
            compared = scrapy_peer.compare(
                theirs, "Crawl until searchable: manuals", first, target=4
            )
    ratio = first.measured.seconds / again.seconds
    return [
        compared,
        Row(
            "`crawl --again`, nothing changed",
            f"{ratio:.1f} times: {again.seconds:.1f} s, {unchanged:,} answers of 304",
            f"the first crawl: {first.measured.seconds:.1f} s",
            f"{_AGAIN_TARGET} times",
            ratio >= _AGAIN_TARGET and unchanged >= first.pages,
        ),
    ]
