"""From the seeds to searchable, link analysis included, on the manuals; and the same again."""

from tests.benchmarks import manuals, scrapy_peer
from tests.benchmarks.frame import Bench, Row

_AGAIN_TARGET = 3


def run(bench: Bench) -> list[Row]:
    first = bench.once(manuals.standard_crawl)
    earlier = len(first.served.hits())
    again = first.otsing.run("crawl", "--again", "--delay", 0)
    unchanged = sum(hit.status == 304 for hit in first.served.hits()[earlier:])
    ratio = first.measured.seconds / again.seconds
    return [
        scrapy_peer.compare(bench, "Crawl until searchable: manuals", first, target=4),
        Row(
            "`crawl --again`, nothing changed",
            f"{ratio:.1f} times: {again.seconds:.1f} s, {unchanged:,} answers of 304",
            f"the first crawl: {first.measured.seconds:.1f} s",
            f"{_AGAIN_TARGET} times",
            ratio >= _AGAIN_TARGET and unchanged >= first.pages,
        ),
    ]
