"""The bill on AWS: what real crawls through the boto3 stores use, at list prices."""

import math
from collections import Counter
from typing import NamedTuple

from tests.benchmarks import prices
from tests.benchmarks.frame import Row
from tests.benchmarks.metered_crawl import MeteredCrawl, Phase, measure
from tests.template.rendering import Template

_KINDS = ("new", "unchanged")
_TARGETS = {1: (15, 6), 60: (20, 9)}  # by delay: dollars for a million pages of each kind
_MAX_MESSAGES = 1.5
_METRICS = 8  # that the functions publish with the default parameters
_CHANGED = 0.25  # of the visits of a month: assumed
_VOLUME_ROOM = 3  # times the index: for a rebuild beside it, and for merges


class Size(NamedTuple):
    name: str
    pages: int
    visits_a_month: float
    delay: float
    node: str
    nodes: int  # with more than one, each page is kept twice


_SIZES = (
    Size("10,000 pages", 10_000, 20_000, 1, "t3.small.search", 1),
    Size("a million pages", 10**6, 2e6, 1, "m6g.large.search", 1),
    Size("12 million pages", 12 * 10**6, 900_000 * 30, 60, "r6g.large.search", 3),
)


def run(bench) -> list[Row]:
    measure(bench, 1, hosts=1, pages_a_host=10)  # so that no import or dictionary is counted
    shapes = {1: (4, 20), 60: (10, 6)} if bench.quick else {1: (20, 58), 60: (200, 6)}
    crawls = {delay: measure(bench, delay, *shape) for delay, shape in shapes.items()}
    rows = [row for delay, crawl in crawls.items() for row in _rows(delay, crawl)]
    (bench.out / "bill.md").write_text(_itemised(crawls))
    rows.append(Row("A million searches", f"${prices.dollars(crawls[1].a_search) * 1e6:.2f}"))
    idle = _monthly(Size("", 0, 0, 1, "t3.small.search", 1), crawls[1])
    rows.append(Row("An idle stack, a month", idle))
    return rows + [Row(f"{s.name}, a month", _monthly(s, crawls[s.delay])) for s in _SIZES]


def _rows(delay: float, crawl: MeteredCrawl):
    for kind, target in zip(_KINDS, _TARGETS[delay], strict=True):
        phase: Phase = getattr(crawl, kind)
        cost, messages = prices.dollars(crawl.a_page(phase)) * 1e6, phase.messages / crawl.pages
        made = Counter(each.name for each in phase.invocations)
        cpu = sum(each.cpu_seconds for each in phase.invocations if each.name != "rank")
        yield Row(
            f"A million {kind} pages at a delay of {delay} s",
            f"${cost:.2f}; {messages:.2f} messages and {cpu / crawl.pages * 1000:.0f} ms of CPU"
            f" a page; {made['fetch']} fetch and {made['index']} index invocations for"
            f" {crawl.pages:,} pages",
            target=f"${target}; {_MAX_MESSAGES} messages",
            met=cost <= target and messages <= _MAX_MESSAGES,
        )


def _monthly(size: Size, crawl: MeteredCrawl) -> str:
    template = Template()
    new, unchanged = (prices.dollars(crawl.a_page(each)) for each in (crawl.new, crawl.unchanged))
    kept = {store: size.pages * each / 2**30 for store, each in crawl.bytes.items()}
    volumes = max(
        int(template["Domain"]["EBSOptions"]["VolumeSize"]) * size.nodes,
        math.ceil(kept.pop("volume") * min(size.nodes, 2) * _VOLUME_ROOM),
    )
    idle_minute = prices.dollars(crawl.idle.used + crawl.idle.link_job) / crawl.idle.minutes
    parts = {
        "schedules": idle_minute * 60 * prices.HOURS_A_MONTH,
        "link jobs": 30 * prices.dollars(crawl.new.link_job) * bool(size.pages),
        "monitoring": len(template.of_type("AWS::CloudWatch::Alarm")) * prices.ALARM_MONTH
        + _METRICS * prices.METRIC_MONTH * bool(size.pages)
        + prices.DASHBOARD_MONTH,
        "visits": size.visits_a_month * (_CHANGED * new + (1 - _CHANGED) * unchanged),
        "storage": sum(prices.GB_MONTH[store] * gb for store, gb in kept.items()),
        "OpenSearch": size.nodes * prices.NODE_HOUR[size.node] * prices.HOURS_A_MONTH
        + volumes * prices.GB_MONTH["volume"],
    }
    listed = ", ".join(f"{name} ${cost:,.2f}" for name, cost in parts.items() if cost)
    return f"${sum(parts.values()):,.0f}: {listed} ({size.nodes} {size.node}, {volumes:,} GB)"


def _itemised(crawls: dict[float, MeteredCrawl]) -> str:
    """Each item's amount a page, and its dollars a million pages."""
    columns = {
        f"{kind}, {delay} s": Counter(crawl.a_page(getattr(crawl, kind)))
        for kind in _KINDS
        for delay, crawl in crawls.items()
    } | {"a search": Counter(crawls[1].a_search)}
    lines = [["Billed", "For", *columns], ["---"] * (2 + len(columns))]
    for item in sorted({item for used in columns.values() for item in used}):
        price = prices.EACH[item[0]] * 1e6
        lines.append([*item, *(f"{c[item]:.2f}: ${c[item] * price:.2f}" for c in columns.values())])
    kept = ", ".join(f"{store} {size:,.0f}" for store, size in crawls[1].bytes.items())
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"{table}\n\nBytes kept for each page: {kept}.\n"
