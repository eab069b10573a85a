"""The real handlers on the simulated stack, with 200 hosts that share one address and one cap."""

from collections import defaultdict
from itertools import accumulate, pairwise

from otsing.admin import seeds, status
from otsing.model.settings import validate
from otsing.storage import control
from tests.support.simulated_stack import WAITS, simulated_stack
from tests.support.web import Web, page

HOSTS, PAGES, DELAY = 200, 3, 1
CRAWL = {"delay": DELAY, "max_mbit_per_s": 5, "max_per_address": 4}


def test_all_is_crawled_politely_with_no_time_out_and_no_row_written_by_all(
    opensearch_url, index_prefix
):
    with (
        simulated_stack(opensearch_url, index_prefix, CrawlSize="medium") as stack,
        Web(stack.connections.clock.now) as web,
    ):
        fronts = [f"http://h{number}.test/" for number in range(HOSTS)]
        for front in fronts:
            web[front] = page(front, "Front page", *(f"/{n}" for n in range(1, PAGES)))
            for n in range(1, PAGES):
                web[f"{front}{n}"] = page(f"Page {n}", f"Of {front}", "/")
        settings = validate({"connect_to": web.connect_to, "crawl": CRAWL}, "The test")
        control.change(stack.connections.rows, saved=settings)
        seeds.add(stack.connections, fronts)
        writes = defaultdict(list)

        def note(key, done):
            if stack.invoking == "fetch":
                writes[key].append(stack.time.process.started)

        stack.aws.dynamodb.on_write = note
        stack.crawl()
        figures = status.status(stack.connections)

    assert figures.indexed == len(web.fetched()) == HOSTS * PAGES
    assert not stack.timed_out
    assert not figures.dead_letters

    by_host = defaultdict(list)
    for request in web.log:
        by_host[request.host].append(request.started)
    gaps = [b - a - WAITS["web"] for each in by_host.values() for a, b in pairwise(each)]
    assert min(gaps) >= DELAY - 1e-4
    ends = [(each.started + WAITS["web"] - 1e-4, -1) for each in web.log]
    changes = sorted([(each.started, 1) for each in web.log] + ends)
    assert max(accumulate(change for _, change in changes)) == CRAWL["max_per_address"]

    # The hosts share the address, so a request writes one of its slots twice, and loses some races.
    slots = [len(each) for key, each in writes.items() if key.startswith("seats:")]
    assert len(slots) == 4
    assert sum(slots) < 7 * len(web.log)
    fetchers = sum(each.name == "fetch" for each in stack.invocations)
    others = [set(each) for key, each in writes.items() if not key.startswith("seats:")]
    assert max(map(len, others)) < 0.8 * fetchers
