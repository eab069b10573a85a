"""Whatever AWS does to a crawl, the store and the index end as an undisturbed crawl leaves them."""

import os
import random
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from otsing.admin.crawl import revisit_all
from otsing.index import fields
from otsing.model import urls
from otsing.model.host_record import HostRecord
from otsing.model.messages import Message
from otsing.model.signals import Signals
from otsing.model.url_record import UrlRecord, host_queue
from tests.search.corpus import snapshot_of
from tests.support import aws_faults as faults
from tests.support.simulated_stack import simulated_stack
from tests.support.web import Web
from tests.whole import small_web

SEEDS = range(int(os.environ.get("OTSING_TEST_FAULT_SEEDS", "1")))
DELAY = 3
HOSTS = ("garden.test", "katus.test", "kopi.test")
API_FAULTS = (
    faults.throttling,
    faults.unprocessed_items,
    faults.failed_entries,
    faults.lost_answer,
)


@contextmanager
def new_installation(opensearch_url, prefix, *, on_moto):
    with (
        simulated_stack(opensearch_url, prefix, on_moto=on_moto) as stack,
        Web(stack.connections.clock.now) as web,
    ):
        small_web.publish(web)
        small_web.set_up(stack.connections, web, DELAY)
        yield stack, web


@pytest.fixture
def installation(opensearch_url, index_prefix):
    with new_installation(opensearch_url, index_prefix, on_moto=True) as made:
        yield made


@pytest.fixture(scope="module")
def calm(opensearch_url, module_index_prefix):
    """An undisturbed installation, with every message that it handled and write that it made.

    It is on the stores in memory and the others are on moto, so each test also compares the two.
    """
    with new_installation(opensearch_url, module_index_prefix, on_moto=False) as (stack, web):
        index, delivered = stack.connections.index, []

        def note(queue, deliveries):
            delivered.extend((queue, Message(delivery.body)) for delivery in deliveries)
            return deliveries

        with (
            patch.object(stack, "disturb", note),
            patch.object(index, "write", wraps=index.write) as write,
        ):
            crawl_twice(stack, web)
        yield SimpleNamespace(stack=stack, web=web, delivered=delivered, writes=write.mock_calls)


@pytest.fixture(scope="module")
def undisturbed(calm):
    state = final_state(calm.stack, calm.web)
    assert len(state["stored"]) == len(state["documents"]) == state["totals"]["stored"] == 10
    return state


def crawl_twice(stack, web):
    stack.crawl()
    small_web.change(web)
    revisit_all(stack.connections)
    stack.crawl()


def final_state(stack, web):
    connections, rows = stack.connections, stack.connections.rows
    stored = [connections.pages.get(id) for id in connections.pages.ids(limit=100)]
    records = [record for host in HOSTS for record in rows.walk(UrlRecord, host_queue(host))]
    totals = connections.table.totals()
    starts = [sorted(each.started for each in web.log if each.host == host) for host in HOSTS]
    return {
        "stored": {page.url: page.body for page in stored},
        "documents": documents(connections.index.search),
        "catalogue": documents(snapshot_of(connections.index).view(frozenset()).search_catalogue),
        "records": {r.url: (r.state, r.digest, r.cause, r.moved_to) for r in records},
        "signals": rows.get_many(Signals, [page.id for page in stored]),
        "pages": {name: host.pages for name, host in rows.get_many(HostRecord, HOSTS).items()},
        "totals": {name: n for name, n in totals.items() if not name.startswith(("due:", "day:"))},
        "dead": sum(
            queue.dead_letters.backlog().size for queue in connections.queues.by_name().values()
        ),
        "hasty": [b - a for times in starts for a, b in pairwise(times) if b - a < DELAY],
    }


def documents(search):
    return {
        hit["_source"][fields.URL]: hit["_source"] for hit in search({"size": 100})["hits"]["hits"]
    }


FATES = ("on time", "at once again", "later again", "late")


def shuffling(stack, seed):
    """From now on messages come twice, late and out of order. Returns how often they have."""
    dice, struck = random.Random(seed), Counter()

    def disturb(queue, deliveries):
        passed = []
        for delivery in dice.sample(deliveries, len(deliveries)):
            [fate] = dice.choices(FATES, [3, 1, 1, 1])
            struck[fate] += 1
            if fate != "on time":
                pause = 0 if fate == "at once again" else dice.uniform(0, 240)
                queue.send([Message(delivery.body, pause)])
            if fate == "late":
                queue.delete([delivery.receipt])
            else:
                passed.append(delivery)
        return passed

    stack.disturb = disturb
    return struck


@pytest.mark.parametrize("seed", SEEDS)
def test_messages_that_come_twice_late_and_out_of_order(undisturbed, installation, seed):
    stack, web = installation
    struck = shuffling(stack, seed)
    crawl_twice(stack, web)
    assert set(struck) == set(FATES)
    assert final_state(stack, web) == undisturbed


@pytest.mark.parametrize("seed", SEEDS)
def test_calls_that_are_throttled_half_done_or_unanswered(undisturbed, installation, seed):
    stack, web = installation
    with faults.suffering(*API_FAULTS, chance=0.3, seed=seed) as struck:
        crawl_twice(stack, web)
    assert len(struck) == len(API_FAULTS)
    assert final_state(stack, web) == undisturbed


@pytest.mark.parametrize("seed", SEEDS)
def test_throttling_that_outlasts_the_retries(undisturbed, installation, seed):
    stack, web = installation

    def for_good(call, forward):
        return faults.past_retrying(call, forward) if stack.invoking else None

    with faults.suffering(for_good, chance=0.015, seed=seed) as struck:
        crawl_twice(stack, web)
    assert struck.total() > 3
    assert final_state(stack, web) == undisturbed


def test_a_removal_is_not_overtaken_by_an_older_copy(undisturbed, calm):
    """As if each indexer had stalled between reading its pages and writing them."""
    index, birch = calm.stack.connections.index, urls.page_id("http://garden.test/birch")
    assert any(write.args[0].get(birch) for write in calm.writes)
    for write in reversed(calm.writes):
        index.write(*write.args, **write.kwargs)
    index.refresh()
    assert final_state(calm.stack, calm.web) == undisturbed


def test_old_messages_bring_nothing_back_and_fetch_nothing(undisturbed, calm):
    requests = len(calm.web.log)
    for queue, message in reversed(calm.delivered):
        queue.send([message])
    calm.stack.crawl()
    assert len(calm.web.log) == requests
    assert final_state(calm.stack, calm.web) == undisturbed
