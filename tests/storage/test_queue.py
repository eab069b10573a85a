import pytest

from otsing.model.messages import Message
from otsing.storage import MAX_DELAY, MAX_RECEIVES


@pytest.fixture
def queue(stores):
    return stores.queues.tasks


def bodies(deliveries):
    return sorted(delivery.body for delivery in deliveries)


def test_a_message_arrives_as_sent_on_its_own_queue(stores, queue):
    queue.send([Message('{"url": "õun <&> 😀"}')])
    assert stores.queues.frontier.receive(10, 30) == []
    assert bodies(queue.receive(10, 30)) == ['{"url": "õun <&> 😀"}']


def test_empty_calls_do_nothing(queue):
    queue.send([])
    queue.delete([])
    assert (queue.receive(10, 30), queue.backlog().size) == ([], 0)


def test_more_messages_than_one_request_holds_are_sent_received_and_deleted(queue):
    sent = [f"{n:02}" for n in range(35)]
    queue.send([Message(body) for body in sent])
    first, rest = queue.receive(23, 30), queue.receive(100, 30)
    assert (len(first), bodies(first + rest)) == (23, sent)
    queue.delete([delivery.receipt for delivery in first + rest])
    assert queue.backlog().size == 0


def test_messages_too_large_to_share_a_request_are_all_sent(queue):
    queue.send([Message(f"{n}" + "õ" * 100_000) for n in range(6)])
    assert len(queue.receive(10, 30)) == 6


def test_a_delayed_message_does_not_come_early(stores, queue):
    queue.send([Message("soon", delay=1.5), Message("now", delay=-1)])
    assert bodies(queue.receive(10, 30)) == ["now"]
    stores.clock.sleep(3.1)
    assert bodies(queue.receive(10, 30)) == ["soon"]


def test_a_message_comes_again_unless_it_is_deleted(stores, queue):
    queue.send([Message("done"), Message("failed")])
    first = {delivery.body: delivery for delivery in queue.receive(10, 2)}
    assert queue.receive(10, 2) == []
    queue.delete([first["done"].receipt])
    stores.clock.sleep(3.1)
    [again] = queue.receive(10, 30)
    assert (again.id, first["failed"].receives, again.receives) == (first["failed"].id, 1, 2)


def test_deleting_twice_is_harmless(queue):
    queue.send([Message("a")])
    [delivery] = queue.receive(1, 30)
    queue.delete([delivery.receipt])
    queue.delete([delivery.receipt])
    assert queue.backlog().size == 0


def test_with_no_visibility_time_out_each_message_is_seen_once_and_stays(stores, queue):
    sent = [f"{n:02}" for n in range(15)]
    queue.send([Message(body) for body in sent])
    assert bodies(queue.receive(100, 0)) == sent
    stores.clock.sleep(0.01)
    assert bodies(queue.receive(100, 30)) == sent


def test_the_backlog_counts_waiting_delayed_and_in_flight(queue):
    queue.send([Message("a"), Message("b"), Message("c", delay=MAX_DELAY * 2)])
    queue.receive(1, 30)
    assert queue.backlog().size == 3


def test_a_message_that_keeps_failing_becomes_a_dead_letter(stores, queue):
    queue.send([Message("poison")])
    deliveries = []
    for _ in range(MAX_RECEIVES + 1):
        deliveries += queue.receive(1, 0)
        stores.clock.sleep(0.01)
    assert (len(deliveries), queue.backlog().size) == (MAX_RECEIVES, 0)
    assert bodies(queue.dead_letters.receive(1, 30)) == ["poison"]
