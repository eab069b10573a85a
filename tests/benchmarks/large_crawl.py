"""Ten times the pages: is the pace the same, and what does it take in memory and on disk?"""

from dataclasses import replace

from tests.benchmarks import latency, manuals
from tests.benchmarks.frame import Bench, Row

_PAGES = 20_000
_PACE_TARGET = 0.75
_MEMORY_TARGET = 1e9


def run(bench: Bench) -> list[Row]:
    small = bench.once(manuals.standard_crawl)
    names, pages = (["openjdk"], 300) if bench.quick else (["openjdk", "rust"], _PAGES)
    with manuals.serving(bench, [manuals.root(bench, name) for name in names]) as served:
        # A little over, since not every fetch gives a page.
        large = manuals.crawl(bench, served, "--max-pages", round(pages * 1.05))
    what = f"{large.pages:,} pages"
    pace, peak = large.megabytes_a_second / small.megabytes_a_second, large.measured.peak_bytes

    searches = latency.compare(bench, large.otsing)  # first, since a merge swells the index a while

    def megabytes(pattern):
        files = (path for path in large.otsing.data.glob(pattern) if path.is_file())
        return f"{sum(path.stat().st_size for path in files) / 1e6:,.0f} MB"

    def speed(crawl):
        return f"{crawl.megabytes_a_second:.1f} MB/s, {crawl.pages_a_second:.0f} pages/s"

    return [
        Row(
            f"{what}: pace",
            f"{pace:.0%}: {speed(large)}",
            f"{small.pages:,} pages: {speed(small)}",
            f"{_PACE_TARGET:.0%} of the MB/s",
            pace >= _PACE_TARGET and large.pages >= pages,
        ),
        Row(
            f"{what}: peak memory of Otsing's own processes",
            f"{peak / 1e6:,.0f} MB",
            f"{small.pages:,} pages: {small.measured.peak_bytes / 1e6:,.0f} MB",
            "under 1 GB",
            peak < _MEMORY_TARGET,
        ),
        Row(
            f"{what}: size",
            f"index {large.otsing.connections().index.size_bytes() / 1e6:,.0f} MB,"
            f" pages {megabytes('store/pages/**/*')}, links {megabytes('store/links/**/*')},"
            f" table {megabytes('otsing.db*')}",
            f"{large.bytes / 1e6:,.0f} MB fetched",
        ),
        *(replace(row, what=f"{what}: {row.what}") for row in searches),
    ]
