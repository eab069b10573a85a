"""A crawl, a recrawl and an idle spell of the simulated stack, each with its bill."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from unittest.mock import patch

from opensearchpy import OpenSearch

from otsing.admin import seeds
from otsing.fetch.http import Client
from otsing.index.index import PageIndex
from otsing.model.settings import Settings
from otsing.storage import control
from tests.benchmarks import manuals
from tests.benchmarks.meter import Meter
from tests.support.aws import moto
from tests.support.simulated_stack import simulated_stack

# What cannot be measured away from AWS, and so is assumed.
_WAITS = {"dynamodb": 0.005, "sqs": 0.01, "s3": 0.03, "opensearch": 0.1, "web": 0.3}  # seconds
_LOG_GB_AN_INVOCATION = 1e-6
_IDLE_POLLS_A_MINUTE = 3 * 5 * 3  # queues, Lambda's pollers on each, long polls of 20 s

_MB_A_PROCESSOR = 1769
_IDLE_MINUTES = 15


@dataclass(frozen=True)
class Phase:
    used: Counter  # by (what is billed, what for)
    link_job: Counter  # likewise
    minutes: float
    messages: int
    cpu_seconds: float


@dataclass(frozen=True)
class MeteredCrawl:
    pages: int
    new: Phase
    unchanged: Phase
    idle: Phase
    bytes: dict[str, float]  # kept for each page

    def a_page(self, phase: Phase) -> dict:
        """What a page adds to the bill of an idle stack."""
        share = phase.minutes / self.idle.minutes
        idle = {name: amount * share for name, amount in self.idle.used.items()}
        return {name: (used - idle.get(name, 0)) / self.pages for name, used in phase.used.items()}


def measure(bench, delay: float, hosts: int, pages_a_host: int) -> MeteredCrawl:
    with (
        manuals.serving(bench, list(_sites(bench, hosts, pages_a_host))) as served,
        simulated_stack(bench.opensearch_url, bench.prefix()) as stack,
        _slowed(stack, Client, "get", "web"),
        _slowed(stack, PageIndex, "write", "opensearch"),
    ):
        connections, settings = stack.connections, Settings().overridden({"delay": delay})
        meter = Meter()
        control.change(connections.rows, saved=settings)
        seeds.add(connections, served.urls)
        new = _phase(stack, meter, stack.crawl)
        pages, earlier = connections.index.count(), len(served.hits())
        kept = {"table": meter.table_bytes, "bucket": meter.bucket_bytes}
        kept["volume"] = _index_bytes(connections)
        idle = _phase(stack, meter, lambda: _idle(stack))
        stack.time.sleep(settings.crawl.refresh_days * 86_400)
        unchanged = _phase(stack, meter, stack.crawl)
        confirmed = sum(hit.status == 304 for hit in served.hits()[earlier:])
        assert pages == confirmed == hosts * pages_a_host, (pages, confirmed)
    return MeteredCrawl(pages, new, unchanged, idle, {k: v / pages for k, v in kept.items()})


def _sites(bench, hosts, pages_a_host):
    """The PostgreSQL manual, dealt out to small sites. Links between them lead out of scope."""
    files = sorted(manuals.root(bench, "postgresql").glob("*.html"))
    files = [file for file in files if file.name not in ("index.html", "bookindex.html")]
    for number in range(hosts):
        folder, share = bench.folder(), files[number * (pages_a_host - 1) :][: pages_a_host - 1]
        own = "|".join(re.escape(file.name) for file in share)
        outward = re.compile(rf'href="(?!{own}|#|\w+:)')
        for file in share:
            html = outward.sub('href="http://elsewhere.test/', file.read_text())
            (folder / file.name).write_text(html)
        links = "".join(f'<li><a href="{file.name}">{file.stem}</a>' for file in share)
        (folder / "index.html").write_text(f"<title>Site {number}</title><ul>{links}</ul>")
        (folder / "robots.txt").write_text("User-agent: *\nDisallow: /private/\n")
        yield folder


def _slowed(stack, owner, method, wait):
    real = getattr(owner, method)

    def waiting(*args, **kwargs):
        stack.time.sleep(_WAITS[wait])
        return real(*args, **kwargs)

    return patch.object(owner, method, waiting)


def _index_bytes(connections):
    """Once merged, as a large index mostly is. The store's own figure is seconds out of date."""
    client, pages = OpenSearch(connections.opensearch_url, timeout=120), connections.index.pages
    client.indices.refresh(index=pages)
    client.indices.forcemerge(index=pages, max_num_segments=1)
    client.indices.flush(index=pages)
    client.indices.refresh(index=pages)
    segments = client.cat.segments(index=pages, format="json", bytes="b")
    return sum(int(each["size"]) for each in segments if each["searchable"] == "true")


def _idle(stack):
    for _ in range(_IDLE_MINUTES):
        stack.step()
    stack.invoke("rank", {"only_resume": True})


def _phase(stack, meter, work) -> Phase:
    used, job = Counter(), Counter()

    def charge(function, amounts):
        for name, amount in amounts.items():
            # Link analysis takes the same steps for any graph, but writes signals by the page.
            fixed = function == "rank" and name[1] not in ("signals", "sent by functions")
            (job if fixed else used)[name] += amount

    def aws(call, forward):
        response = forward(call.body)
        if stack.invoking:
            stack.time.sleep(_WAITS[call.service])
            charge(stack.invoking, meter.count(call, response))
        return response

    made = stack.invocations = []
    with moto().intercepting(aws):
        work()
    for each in made:
        charge(each.function, _billed(each, stack.function(each.function)["MemorySize"]))
    minutes = sum(each.function == "dispatch" for each in made)
    used["SQS requests", "idle polls"] += minutes * _IDLE_POLLS_A_MINUTE
    cpu_seconds = sum(each.cpu_seconds for each in made if each.function != "rank")
    return Phase(used, job, minutes, sum(each.messages for each in made), cpu_seconds)


def _billed(invocation, memory):
    seconds = invocation.seconds + invocation.cpu_seconds / min(1, memory / _MB_A_PROCESSOR)
    return {
        ("Lambda GB-s", invocation.function): seconds * memory / 1024,
        ("Lambda requests", "all"): 1,
        ("log GB", "all"): _LOG_GB_AN_INVOCATION,
        # At these rates a long poll returns with one message; deletes go by tens.
        ("SQS requests", "deliveries"): invocation.messages + math.ceil(invocation.messages / 10),
    }
