"""A round of the dispatcher on a stack: its deadline, its fairness, and how much it sends."""

from collections import Counter
from contextlib import contextmanager

from otsing.admin import seeds
from otsing.frontier import hosts
from otsing.frontier.capacity import HOSTS_A_MESSAGE, PAGES_A_SECOND
from otsing.model.messages import FetchBatch, Message
from otsing.model.settings import validate
from otsing.storage import control
from tests.benchmarks.design_size import Scenario, simulate
from tests.support.simulated_stack import simulated_stack


@contextmanager
def seeded(count, urls_a_host, size="large", **crawl):
    with simulated_stack("", "otsing", CrawlSize=size) as stack:
        control.change(stack.connections.rows, saved=validate({"crawl": crawl}, "The test"))
        given = [f"http://h{h}.test/{n}" for h in range(count) for n in range(urls_a_host)]
        seeds.add(stack.connections, given)
        yield stack


def a_round(stack, seconds=55):
    stack.function("dispatch")["Timeout"] = seconds
    assert stack.invoke("dispatch", {"maintain": False})


def sent(stack):
    """The batches of each message that has been sent."""
    bodies = [body for body, _ in stack.aws.sqs.queues["frontier"].messages.values()]
    return [list(map(FetchBatch.model_validate_json, FetchBatch.lines(body))) for body in bodies]


def urls_by_host(stack):
    return Counter(batch.host for each in sent(stack) for batch in each for _ in batch.urls)


def test_a_round_that_runs_out_of_time_sends_what_it_booked_and_the_next_goes_on():
    with seeded(500, 1) as stack:
        a_round(stack, seconds=8)
        first = set(urls_by_host(stack))
        assert 0 < len(first) < 500
        assert first == {host.name for host in hosts.with_batches(stack.connections.rows)}
        a_round(stack)
        assert list(urls_by_host(stack).values()) == [1] * 500


def test_hosts_that_are_free_together_share_a_message():
    with seeded(2 * HOSTS_A_MESSAGE, 2, delay=60) as stack:
        a_round(stack)
        assert [len({batch.host for batch in each}) for each in sent(stack)] == [20] * 4


def test_nothing_is_sent_while_messages_wait_for_a_fetcher():
    with seeded(1, 1, size="small") as stack:
        stack.connections.queues.frontier.send([Message("")] * 5)
        a_round(stack)
        assert stack.connections.queues.frontier.backlog().size == 5


def test_max_pages_holds_over_the_steps_of_a_round():
    with seeded(450, 1, max_pages=420) as stack:
        a_round(stack)
        assert 200 <= urls_by_host(stack).total() <= 420


def test_the_hosts_share_what_the_bandwidth_cap_allows_in_two_minutes():
    with seeded(40, 3, delay=60, max_mbit_per_s=0.12) as stack:  # a usual page in two seconds
        a_round(stack)
        assert list(urls_by_host(stack).values()) == [1] * 40


def test_hosts_that_ask_for_more_than_the_stack_can_take_are_served_in_turn():
    scenario = Scenario(hosts=200, delay=1, queued=30)
    result = simulate(scenario, minutes=3, CrawlSize="medium")
    assert result.holds(scenario)
    assert 0.9 < result.minutes[-1] / (4 * PAGES_A_SECOND * 60) < 1.1
    assert len(result.pages) == 200
    assert max(result.pages.values()) <= 3 * min(result.pages.values())
    assert not result.dropped
