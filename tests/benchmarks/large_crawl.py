"""Many hosts that each serve the PostgreSQL manual: how soon, how fast and how large?"""

from tests.benchmarks import manuals, release, searchable
from tests.benchmarks.command import Measured, Otsing, free_port, measure
from tests.benchmarks.frame import Bench, Row

_RELEASE = "38cd6e8"
_HOSTS, _MANY_HOSTS = 43, 130  # 50,000 and 150,000 pages
_RATE_TARGET = 1.5
_FIRST_SECONDS = 30


def run(bench: Bench) -> list[Row]:
    return [*_first_pages(bench), *_against_release(bench)]


def _first_pages(bench: Bench) -> list[Row]:
    hosts, rows = 4 if bench.quick else _MANY_HOSTS, []
    up = ("up", "--port", free_port(), "--console-port", free_port())
    with manuals.serving(bench, [manuals.root(bench, "postgresql")] * hosts) as served:
        for command in (("crawl",), up):
            arguments = (*command, "--delay", 0, *served.urls)
            seconds = searchable.seconds_until(bench.otsing(), 1, *arguments)
            what = f"`{command[0]}` on {hosts} hosts: the first pages can be found"
            met = seconds <= _FIRST_SECONDS
            rows.append(Row(what, f"after {seconds:.0f} s", "", f"{_FIRST_SECONDS} s", met))
    return rows


def _against_release(bench: Bench) -> list[Row]:
    commands = [release.python_of(bench, _RELEASE), "-m", "otsing_cli", "crawl", "--delay", "0"]
    old, new = bench.otsing(), bench.otsing()
    hosts = 1 if bench.quick else _HOSTS
    with manuals.serving(bench, [manuals.root(bench, "postgresql")] * hosts) as served:
        before = measure([*commands, *served.urls], env=old.env, cwd=old.folder)
        size_before = _merged_size(old)  # first, so that its merge has ended
        now = new.run("crawl", "--delay", 0, *served.urls)
    writes = searchable.writes(new)
    size = _merged_size(new)
    pages, pages_before = searchable.count(new), searchable.count(old)
    ratio = (pages / now.seconds) / (pages_before / before.seconds)
    return [
        Row(
            f"{pages:,} pages on {hosts} hosts: rate",
            f"{ratio:.2f} times: {_speed(pages, now)}; {writes:,} writes",
            f"{_RELEASE}: {_speed(pages_before, before)}",
            f"{_RATE_TARGET} times",
            ratio >= _RATE_TARGET and pages >= pages_before,
        ),
        Row(
            "Its index, merged into one segment",
            f"{size / 1e6:,.1f} MB",
            f"{_RELEASE}: {size_before / 1e6:,.1f} MB",
            "No larger",
            size <= size_before,
        ),
    ]


def _speed(pages: int, measured: Measured) -> str:
    return (
        f"{pages / measured.seconds:.0f} pages/s ({measured.seconds:.0f} s;"
        f" {measured.cpu_seconds:.0f} s of CPU and {measured.peak_bytes / 1e6:,.0f} MB,"
        " OpenSearch apart)"
    )


def _merged_size(otsing: Otsing) -> int:
    """Of the segments in use. The index's folder keeps the merged ones a while."""
    searchable.ask(otsing, "_forcemerge?max_num_segments=1", "POST")
    searchable.ask(otsing, "_refresh", "POST")
    [index] = searchable.ask(otsing, "_segments")["indices"].values()
    copies = (copy for shard in index["shards"].values() for copy in shard)
    segments = (
        x for copy in copies if copy["routing"]["primary"] for x in copy["segments"].values()
    )
    return sum(segment["size_in_bytes"] for segment in segments if segment["search"])
