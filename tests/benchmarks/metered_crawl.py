"""A crawl, a recrawl, searches and an idle spell of the simulated stack, each with its bill."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from opensearchpy import OpenSearch

from otsing.admin import seeds
from otsing.model.settings import Settings
from otsing.storage import control
from otsing.web import events
from tests.benchmarks import manuals
from tests.support.simulated_stack import simulated_stack

# What cannot be measured away from AWS, and so is assumed, beside the simulated stack's waits.
_LOG_GB_AN_INVOCATION = 1e-6
_IDLE_POLLS_A_MINUTE = 3 * 5 * 3  # queues, Lambda's pollers on each, long polls of 20 s

_LOG_GB_A_SEARCH = 0.25e-6  # its line for the search figures

_IDLE_MINUTES = 15
_QUERIES = ("vacuum", "create index", "write ahead log", "how do I back up a database", "jsonb")
_SEARCHES_A_QUERY = 4


@dataclass(frozen=True)
class Phase:
    used: Counter  # by (what is billed, what for)
    link_job: Counter  # likewise
    minutes: float
    messages: int
    invocations: list


@dataclass(frozen=True)
class MeteredCrawl:
    pages: int
    new: Phase
    unchanged: Phase
    idle: Phase
    a_search: dict
    bytes: dict[str, float]  # kept for each page

    def a_page(self, phase: Phase) -> dict:
        """What a page adds to the bill of an idle stack."""
        share = phase.minutes / self.idle.minutes
        idle = {name: amount * share for name, amount in self.idle.used.items()}
        return {name: (used - idle.get(name, 0)) / self.pages for name, used in phase.used.items()}


def measure(bench, delay: float, hosts: int, pages_a_host: int) -> MeteredCrawl:
    with (
        manuals.serving(bench, list(_sites(bench, hosts, pages_a_host))) as served,
        simulated_stack(bench.opensearch_url, bench.prefix(), CrawlSize="medium") as stack,
    ):
        connections, settings = stack.connections, Settings().overridden({"delay": delay})
        stack.measured = {"dispatch", "fetch", "index", "rank", "search"}
        control.change(connections.rows, saved=settings)
        seeds.add(connections, served.urls)
        new = _phase(stack, stack.crawl)
        pages, earlier = connections.index.count(), len(served.hits())
        kept = {"table": stack.aws.dynamodb.stored_bytes, "bucket": stack.aws.s3.stored_bytes}
        kept["volume"] = _index_bytes(connections)
        idle, a_search = _phase(stack, lambda: _idle(stack)), _a_search(stack)
        stack.time.sleep(settings.crawl.refresh_days * 86_400)
        unchanged = _phase(stack, stack.work)
        again = served.hits()[earlier:]  # with the polls of each front page
        confirmed = len({hit.url for hit in again if hit.status == 304})
        assert pages == confirmed == hosts * pages_a_host, (pages, confirmed)
        assert not stack.timed_out
    kept = {store: size / pages for store, size in kept.items()}
    return MeteredCrawl(pages, new, unchanged, idle, a_search, kept)


def _sites(bench, hosts, pages_a_host):
    """The PostgreSQL manual, dealt out to small sites. Links between them lead out of scope."""
    files = sorted(manuals.root(bench, "postgresql").glob("*.html"))
    files = [file for file in files if file.name not in ("index.html", "bookindex.html")]
    for number in range(hosts):
        folder, first = bench.folder(), number * (pages_a_host - 1)
        share = [files[(first + each) % len(files)] for each in range(pages_a_host - 1)]
        own = "|".join(re.escape(file.name) for file in share)
        outward = re.compile(rf'href="(?!{own}|#|\w+:)')
        for file in share:
            html = outward.sub('href="http://elsewhere.test/', file.read_text())
            (folder / file.name).write_text(html)
        links = "".join(f'<li><a href="{file.name}">{file.stem}</a>' for file in share)
        (folder / "index.html").write_text(f"<title>Site {number}</title><ul>{links}</ul>")
        (folder / "robots.txt").write_text("User-agent: *\nDisallow: /private/\n")
        yield folder


def _index_bytes(connections):
    """Once merged, as a large index mostly is. The store's own figure is seconds out of date."""
    client, pages = OpenSearch(connections.opensearch_url, timeout=120), connections.index.pages
    client.indices.refresh(index=pages)
    client.indices.forcemerge(index=pages, max_num_segments=1)
    client.indices.flush(index=pages)
    client.indices.refresh(index=pages)
    segments = client.cat.segments(index=pages, format="json", bytes="b")
    [merged] = (each for each in segments if each["searchable"] == "true")
    # A merge keeps the entries that were replaced in the last half minute.
    live, replaced = int(merged["docs.count"]), int(merged["docs.deleted"])
    return int(merged["size"]) * live / (live + replaced)


def _idle(stack):
    stack.run(_IDLE_MINUTES * 60)
    stack.invoke("rank", {"only_resume": True})


def _a_search(stack):
    """For the page of results, on a function that is warm."""

    def search(times):
        for query in _QUERIES * times:
            answer = stack.invoke("search", events.get("/", {"q": query}))
            assert answer["statusCode"] == 200

    search(1)
    used = _phase(stack, lambda: search(_SEARCHES_A_QUERY)).used
    searches = len(_QUERIES) * _SEARCHES_A_QUERY
    fixed = {("API requests", "all"): 1, ("log GB", "figures"): _LOG_GB_A_SEARCH}
    return {name: amount / searches for name, amount in used.items()} | fixed


def _phase(stack, work) -> Phase:
    used, job, earlier = Counter(), Counter(), len(stack.invocations)

    def bill(amount, what, purpose, function=None):
        if function := function or stack.invoking:
            # Link analysis takes the same steps for any graph, but writes signals by the page.
            fixed = function == "rank" and purpose not in ("signals", "sent by functions")
            (job if fixed else used)[what, purpose] += amount

    stack.aws.bill = bill
    work()
    made = stack.invocations[earlier:]
    for each in made:
        for name, amount in _billed(each, stack.function(each.name)["MemorySize"]).items():
            bill(amount, *name, each.name)
    minutes = sum(each.name == "dispatch" for each in made)
    used["SQS requests", "idle polls"] += minutes * _IDLE_POLLS_A_MINUTE
    return Phase(used, job, minutes, sum(each.messages for each in made), made)


def _billed(invocation, memory):
    return {
        ("Lambda GB-s", invocation.name): invocation.seconds * memory / 1024,
        ("Lambda requests", invocation.name): 1,
        ("log GB", "all"): _LOG_GB_AN_INVOCATION,
        # At these rates a long poll returns with one message; deletes go by tens.
        ("SQS requests", "deliveries"): invocation.messages + math.ceil(invocation.messages / 10),
    }
