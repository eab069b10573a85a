"""The simulation itself: what it says of Otsing is worth only as much as its likeness to AWS."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from otsing.model.messages import Message
from otsing.storage import Write
from tests.support.simulated_stack import CLIENT_CPU, COLD_START, WAITS, simulated_stack

DONE = {"batchItemFailures": []}


@pytest.fixture
def stack():
    with simulated_stack("", "otsing") as stack:
        stack.stand_ins["dispatch"] = lambda connections: lambda event, seconds: {"idle": True}
        yield stack


def fetching(stack, work):
    stack.stand_ins["fetch"] = lambda connections: lambda event, seconds: work(connections) or DONE


def fetches(stack):
    return [each for each in stack.invocations if each.name == "fetch"]


def test_a_function_is_killed_at_its_time_out_and_its_message_comes_again(stack):
    def too_long(connections):
        try:
            connections.clock.sleep(301)
        finally:
            connections.table.put([Write("tidied", 0, "")])

    fetching(stack, too_long)
    stack.connections.queues.frontier.send([Message("")])
    stack.run(1900)
    assert [each.seconds for each in stack.timed_out] == [300]
    assert len(fetches(stack)) == 2
    assert not stack.connections.table.get(["tidied"])


def test_no_more_run_at_once_than_the_template_allows(stack):
    fetching(stack, lambda connections: connections.clock.sleep(10))
    stack.connections.queues.frontier.send([Message("")] * 10)
    stack.work()
    made = fetches(stack)
    assert len(made) == 10
    assert max(sum(b.started <= a.started < b.started + b.seconds for b in made) for a in made) == 2


def test_threads_wait_side_by_side_and_share_the_processor(stack):
    def eight_puts(connections):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda key: connections.bucket.put(key, b""), "abcdefgh"))

    fetching(stack, eight_puts)
    stack.invoke("fetch", {})
    [made] = fetches(stack)
    waits, computing = 2 * WAITS["s3"], 8 * CLIENT_CPU / made.speed
    assert max(waits, computing) < made.seconds - COLD_START < waits + computing + 0.001


def test_a_real_thread_that_another_test_has_left_stays_off_the_clock(stack):
    def stray():
        stack.time.sleep(0.01)
        with ThreadPoolExecutor(1) as pool:
            results.append(pool.submit(lambda: "done").result())

    results, before = [], stack.time.now
    (thread := threading.Thread(target=stray)).start()
    thread.join()
    assert (results, stack.time.now) == (["done"], before)
    stack.run(1)


def test_two_threads_that_write_one_item_conflict(stack):
    lost = []

    def race(connections):
        with ThreadPoolExecutor(2) as pool:
            lost.extend(pool.map(lambda data: connections.table.put([Write("a", 0, data)]), "12"))

    fetching(stack, race)
    stack.invoke("fetch", {})
    assert lost == [set(), {"a"}]
