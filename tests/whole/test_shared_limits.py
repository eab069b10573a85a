"""The limits that all fetchers share, with many processes racing on one table."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest

from otsing.fetch.connection_limit import AddressSlot, ConnectionLimit
from otsing.frontier import bandwidth
from otsing.frontier.bandwidth import Bandwidth, BandwidthMeter
from otsing.model.host_record import HostRecord
from otsing.model.settings import CrawlSettings
from tests.support.simulated_stack import simulated_stack

ADDRESS = "192.0.2.1"
CAPPED = CrawlSettings(max_mbit_per_s=8)  # a megabyte a second


@pytest.fixture
def stack():
    with simulated_stack("", "otsing") as stack:
        yield stack


def side_by_side(stack, count, work):
    """Returns how often each row was written, failures included."""
    written = Counter()
    stack.aws.dynamodb.on_write = lambda key, done: written.update([key])

    def bind(connections):
        def handler(event, seconds):
            with ThreadPoolExecutor(count) as pool:
                return {"done": list(pool.map(lambda n: work(connections.rows, n), range(count)))}

        return handler

    stack.stand_ins["index"] = bind
    assert stack.invoke("index", {})
    return written


@pytest.mark.parametrize(("seed", "limit"), [(0, 1), (1, 2), (2, 4)])
def test_an_address_never_has_more_requests_than_slots_as_leases_come_and_go(stack, seed, limit):
    dice, time, changes = random.Random(seed), stack.time, []

    def work(rows, number):
        name = f"h{number}.test"
        for _ in range(3):
            time.sleep(dice.uniform(0, 4))
            rows.put(name, HostRecord(name, lease="a", leased_until=time.now + 999))
            slots = ConnectionLimit(rows, name, limit, time.clock)
            for _ in range(dice.randint(1, 3)):
                while not slots.acquire(ADDRESS):
                    time.sleep(0.2)
                changes.append(1)
                time.sleep(dice.uniform(0.05, 0.4))
                changes.append(-1)
                if dice.random() < 0.1:
                    break  # killed with the slot
                slots.release(ADDRESS)
                time.sleep(dice.uniform(0, 1))
            rows.put(name, HostRecord(name))

    side_by_side(stack, 4 * limit, work)
    assert max(accumulate(changes)) == limit


def test_a_host_alone_on_its_address_writes_its_slot_once(stack):
    def work(rows, number):
        for _ in range(3):
            slots = ConnectionLimit(rows, "a.test", 4, stack.time.clock)
            for _ in range(5):
                assert slots.acquire(ADDRESS)
                stack.time.sleep(2)
                slots.release(ADDRESS)

    assert side_by_side(stack, 1, work).total() == 1


def test_a_row_that_lists_several_hosts_is_free_only_when_none_is_leased(stack):
    rows, time = stack.connections.rows, stack.time
    rows.put(ADDRESS, AddressSlot({"a.test": "1", "b.test": "2"}))
    rows.put("b.test", HostRecord("b.test", lease="x", leased_until=time.now + 10))
    slots = ConnectionLimit(rows, "a.test", 1, time.clock)
    assert not slots.acquire(ADDRESS)
    time.sleep(11)
    assert any(slots.acquire(ADDRESS) for _ in range(2))


@pytest.mark.parametrize("pause", [0.5, 12])
def test_fetchers_together_keep_to_the_bandwidth_cap_and_are_not_held_below_it(stack, pause):
    """30 fetchers want 3.75 times the cap, or with the long pause a quarter of it."""
    time, size, starts, end = stack.time, 100_000, [], stack.time.now + 60

    def work(rows, number):
        meter = BandwidthMeter(rows, time.clock)
        time.sleep(number / 30 * pause)
        while time.now < end:
            while (free_at := meter.free_at(CAPPED)) > time.now:
                time.sleep(free_at - time.now)
            starts.append(started := time.now)
            time.sleep(0.3)
            meter.spend(CAPPED, size, started)
            time.sleep(pause)
        meter.flush()

    written = side_by_side(stack, 30, work)
    seconds, wanted = starts[-1] - starts[0], min(1e6, 30 * size / (pause + 0.3))
    assert 0.8 * wanted < len(starts) * size / seconds
    # At no time are more than each fetcher's last two answers unpaid.
    assert all((n - 2 * 30) * size <= (at - starts[0]) * 1e6 for n, at in enumerate(starts))
    assert max(written.values()) < written.total() / 5


def test_a_time_that_was_stored_in_one_row_still_holds(stack):
    rows, later = stack.connections.rows, stack.time.now + 100
    rows.put("main", Bandwidth(later))
    meter = BandwidthMeter(rows, stack.time.clock)
    meter.spend(CAPPED, 2_000_000, stack.time.now)
    meter.flush()
    assert (
        meter.free_at(CAPPED)
        == bandwidth.usage(rows, CAPPED).free_at
        == pytest.approx(later + 2, abs=1e-3)
    )
