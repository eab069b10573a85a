"""Half an hour of the real dispatcher and table on the simulated stack, at the design size.

Fetching and indexing are replaced by their durations, and by the writes that the dispatcher sees.
"""

import gc
import json
import math
import statistics
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from otsing.fetch import lease
from otsing.frontier import order
from otsing.frontier.dispatcher import MAX_UNPARSED
from otsing.model import urls
from otsing.model.clock import DAY
from otsing.model.host_record import HostRecord
from otsing.model.messages import FetchBatch
from otsing.model.row import sortable_time
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord, UrlState, host_queue
from otsing.storage import control
from otsing.storage.rows import FORMAT
from otsing_functions import dispatch
from tests.benchmarks.frame import Row, say
from tests.support.simulated_stack import WAITS, simulated_stack

# As the `bill` benchmark measures the real functions: see its bill.md.
FETCH_CPU_SECONDS_A_BATCH, FETCH_CPU_SECONDS = 0.015, 0.009  # the second for each page
INDEX_SECONDS, INDEX_SECONDS_A_PAGE = 0.5, 0.05

_LONGEST_WAIT = 60  # seconds, of a message for a fetcher


class Scenario(NamedTuple):
    hosts: int
    delay: float
    queued: int  # URLs of each host, at the start
    endless: bool = True  # each page links to a new one

    def __str__(self):
        return f"{self.hosts:,} {'' if self.endless else 'small '}hosts at {self.delay} s"


SCENARIOS = (Scenario(2000, 60, 10), Scenario(2000, 1, 50), Scenario(100_000, 1, 3, endless=False))


@dataclass(frozen=True)
class Result:
    pages: Counter  # by host
    minutes: list[int]  # the pages fetched in each
    rounds: list[float]  # the seconds of each
    timed_out: int
    least_gap: float  # from an answer to the same host's next request
    dropped: float  # the share of the URLs that reached a fetcher in vain
    most_messages: dict[str, int]  # by queue
    longest_wait: float  # of a message for a fetcher

    def holds(self, scenario):
        return (
            not self.timed_out
            and self.least_gap >= scenario.delay
            and self.longest_wait < _LONGEST_WAIT
            and self.most_messages["pages"] < MAX_UNPARSED
        )


def run(bench) -> list[Row]:
    rows = []
    for scenario in SCENARIOS:
        if bench.quick:
            scenario = scenario._replace(hosts=scenario.hosts // 20)
        say(f"Simulating {scenario}.")
        result = simulate(scenario, 5 if bench.quick else 30, CrawlSize="large", measured=True)
        target = "no time-out, bounded queues"
        rows.append(Row(str(scenario), described(result), "", target, result.holds(scenario)))
    return rows


def described(result):
    pages = sorted(result.pages.values()) or [0]
    return (
        f"{statistics.mean(result.minutes) / 60:.0f} pages/s from {len(result.pages):,} hosts,"
        f" {pages[0]} to {pages[-1]} each; rounds of {statistics.median(result.rounds):.0f} s,"
        f" {max(result.rounds):.0f} at most; {result.timed_out} time-outs; at most"
        f" {result.most_messages['frontier']:,} messages in the frontier queue and"
        f" {result.most_messages['pages']:,} in the pages queue; {result.longest_wait:.0f} s at"
        f" most for a fetcher; {result.dropped:.1%} of the URLs sent in vain"
    )


def simulate(scenario, minutes, *, measured=False, crawl=None, **parameters) -> Result:
    """With `measured`, the dispatcher is charged its own processor time, and not only boto3's."""
    with simulated_stack("", "otsing", **parameters) as stack:
        settings = Settings().overridden({"delay": scenario.delay})
        settings = settings.model_copy(update={"crawl": settings.crawl.model_copy(update=crawl)})
        control.change(stack.connections.rows, saved=settings)
        stand_ins = _StandIns(stack, scenario, settings.crawl)
        stand_ins.fill()
        stack.stand_ins = {"fetch": stand_ins.fetch, "index": stand_ins.index}
        stack.stand_ins["dispatch"] = _without_maintenance
        stack.measured = {"dispatch"} if measured else set()
        done = [0]
        for _ in range(minutes):
            gc.freeze()  # or the dispatcher would be charged for collections of the whole table
            stack.run(60)
            done.append(stand_ins.pages.total())
        gc.unfreeze()
    queues = stack.aws.sqs.queues
    return Result(
        stand_ins.pages,
        [later - earlier for earlier, later in pairwise(done)],
        [each.seconds for each in stack.invocations if each.name == "dispatch"],
        len(stack.timed_out),
        stand_ins.least_gap,
        stand_ins.dropped / max(1, stand_ins.dropped + stand_ins.pages.total()),
        {name: queues[name].most for name in ("frontier", "pages")},
        queues["frontier"].longest_wait,
    )


def _without_maintenance(connections):
    """The maintenance needs OpenSearch, and takes as long at any size."""
    handler = dispatch.bind(connections)
    return lambda event, seconds: handler(event | {"maintain": False}, seconds)


class _StandIns:
    """They lease hosts as the fetch function does, and write URLs' rows the quickest way."""

    def __init__(self, stack, scenario, crawl):
        self._time, self._aws = stack.time, stack.aws
        self._scenario, self._crawl = scenario, crawl
        self._priority = order.priority(UrlRecord("", found_at=stack.time.now), crawl)[:-5]
        self._known, self._answered_at = Counter(), {}
        self.pages, self.dropped, self.least_gap = Counter(), 0, math.inf

    def fill(self):
        for number in range(self._scenario.hosts):
            host = HostRecord(f"www.site{number}.test").woken(self._time.now)
            data = {"name": host.name, "mood": host.activity, "wake_at": host.wake_at}
            self._load(f"host:{host.name}", data, host.index_key())
            for _ in range(self._scenario.queued):
                self._add_url(host.name)

    def fetch(self, connections):
        def handler(event, seconds):
            lines = (line for each in event["Records"] for line in each["body"].splitlines())
            batches = list(map(FetchBatch.model_validate_json, lines))
            with connections.table.buffered_counters(), ThreadPoolExecutor(len(batches)) as pool:
                list(pool.map(lambda batch: self._fetch(connections.rows, batch), batches))
            return {"batchItemFailures": []}

        return handler

    def index(self, connections):
        def handler(event, seconds):
            names = [each["body"] for each in event["Records"]]
            self._time.sleep(INDEX_SECONDS + INDEX_SECONDS_A_PAGE * len(names))
            if self._scenario.endless:
                for name in names:
                    self._add_url(name)
            return {"batchItemFailures": []}

        return handler

    def _fetch(self, rows, batch):
        time, delay, done = self._time, self._crawl.delay, 0
        if host := lease.take(rows, batch, self._crawl, time.clock):
            time.process.compute(FETCH_CPU_SECONDS_A_BATCH, time.now)
            ready_at, last_start = host.ready_at(self._crawl), time.now + lease.STARTING_SECONDS
            for url in batch.urls:
                start = max(ready_at, time.now, time.process.busy_until)
                if start > min(time.now + lease.MAX_WAIT, last_start):
                    break
                self.least_gap = min(self.least_gap, start - self._answered_at.get(host.name, 0))
                time.sleep(start + WAITS["web"] - max(time.now, time.process.busy_until))
                self._answered_at[host.name], ready_at = time.now, time.now + delay
                time.process.compute(FETCH_CPU_SECONDS, time.now)
                self._store_page(host.name, url)
                done += 1
            answered_at = self._answered_at.get(host.name, 0)
            host = replace(host, answered_at=answered_at, next_at=ready_at, last_batch_new=done)
            counts = Counter(fetched=done, pages=done)
            lease.release(rows, replace(host, answer_seconds=WAITS["web"]), counts, time.now)
        self.dropped += len(batch.urls) - done

    def _store_page(self, host, url):
        id, due_at = urls.page_id(url), self._time.now + 7 * DAY
        data = {"url": url, "shelf": UrlState.SCHEDULED, "due_at": due_at, "digest": id[:16]}
        place = f"{UrlState.SCHEDULED}{sortable_time(due_at)} {id[:12]}"
        self._load(f"url:{id}", data, (host_queue(host), place))
        self._aws.sqs.add("pages", host)
        self.pages[host] += 1

    def _add_url(self, host):
        self._known[host] += 1
        url = f"https://{host}/articles/{self._known[host]}.html"
        id, priority = urls.page_id(url), f"{self._priority}{self._known[host]:05x}"
        place = f"{UrlState.NEW}{priority} {id[:12]}"
        self._load(f"url:{id}", {"url": url, "priority": priority}, (host_queue(host), place))

    def _load(self, key, fields, index_key):
        self._aws.dynamodb.load(key, f"{FORMAT}:{json.dumps(fields)}", index_key)
