"""What only the boto3 stores have to cope with."""

import json
from collections import Counter

import pytest
from botocore.exceptions import ClientError
from werkzeug import Response

from otsing.model.errors import OtsingError
from otsing.model.messages import Message
from otsing.storage import Write
from tests.support import aws
from tests.support import aws_faults as faults


@pytest.fixture
def stores():
    with aws.on_moto() as connections:
        yield connections


def count(table, key, **counters):
    assert table.put([Write(key, 0, key, counters=counters)]) == set()


def only(operation, answer):
    return aws.moto().intercepting(
        lambda call, forward: (
            answer(call, forward) if call.operation == operation else forward(call.body)
        )
    )


@pytest.mark.parametrize("fault", [faults.throttling, faults.lost_answer])
def test_each_write_and_counter_counts_once_however_often_it_is_sent(stores, fault):
    keys = [str(n) for n in range(20)]
    with faults.suffering(fault) as struck:
        for key in keys:
            count(stores.table, key, known=1)
            stores.bucket.put(key, b"x")
    assert struck.total() > 10
    assert set(stores.table.get(keys)) == set(stores.bucket.keys("", limit=99)) == set(keys)
    assert stores.table.totals() == {"known": 20}


def test_unprocessed_items_are_asked_for_again(stores):
    keys = [str(n) for n in range(40)]
    stores.table.put([Write(key, 0, key) for key in keys])
    with faults.suffering(faults.unprocessed_items, chance=1) as struck:
        assert set(stores.table.get(keys)) == set(keys)
    assert struck.total() > 3


def test_failed_batch_entries_alone_are_sent_again(stores):
    queue, sent = stores.queues.tasks, [f"{n:02}" for n in range(25)]
    with faults.suffering(faults.failed_entries, chance=0.6) as struck:
        queue.send([Message(body) for body in sent])
        deliveries = queue.receive(100, 30)
        queue.delete([delivery.receipt for delivery in deliveries])
    assert struck.total() > 3
    assert (sorted(each.body for each in deliveries), queue.backlog().size) == (sent, 0)


def test_a_message_that_can_never_be_sent_is_an_error(stores):
    with (
        faults.suffering(faults.failed_entries, chance=1),
        pytest.raises(OtsingError, match="SQS keeps turning work away"),
    ):
        stores.queues.tasks.send([Message("a")])
    failure = {"Id": "0", "SenderFault": True, "Code": "InvalidMessageContents"}
    with (
        only("SendMessageBatch", lambda *_: Response(json.dumps({"Failed": [failure]}))),
        pytest.raises(OtsingError, match="InvalidMessageContents"),
    ):
        stores.queues.tasks.send([Message("a")])


def test_counters_that_could_not_be_written_go_with_the_next(stores):
    with (
        only("UpdateItem", lambda *_: faults.refusal("AccessDeniedException")),
        pytest.raises(ClientError),
    ):
        count(stores.table, "a", known=1)
    count(stores.table, "b", known=1)
    assert stores.table.totals() == {"known": 2}


def test_a_write_that_raises_does_not_lose_the_counters_of_the_others(stores):
    with pytest.raises(ValueError, match="larger"):
        stores.table.put([Write("a", 0, "x" * 400_000), Write("b", 0, "", counters={"known": 1})])
    assert stores.table.totals() == {"known": 1}


def test_counters_for_a_stripe_that_is_being_merged_go_to_another(stores):
    conflicts = [faults.refusal("TransactionConflictException")] * 2
    with only("UpdateItem", lambda call, go: conflicts.pop() if conflicts else go(call.body)):
        count(stores.table, "a", known=1)
    assert (conflicts, stores.table.totals()) == ([], {"known": 1})


def test_buffered_counters_cost_one_write_and_spread_over_partitions(stores):
    written = Counter()

    def note(call, forward):
        written[call.json["Key"]["key"]["S"]] += 1
        return forward(call.body)

    with only("UpdateItem", note):
        for pool in range(12):
            with stores.table.buffered_counters():
                count(stores.table, f"a{pool}", known=1)
                count(stores.table, f"b{pool}", known=1, stored=1)
    assert written.total() == 12
    assert len(written) > 2


def test_names_that_come_and_go_never_make_a_counter_cost_more(stores):
    sizes = []

    def measure(call, forward):
        answer = forward(call.body)
        stripe = json.loads(answer.data)["Attributes"]
        sizes.append(sum(len(name) + 4 for name in stripe))
        return answer

    def name(hour):
        return f"{hour:050}"

    with only("UpdateItem", measure):
        for hour in range(200):
            count(stores.table, str(hour), **{name(hour): -1, name(hour + 1): 1})
    assert max(sizes) < 1024
    assert stores.table.totals() == {name(0): -1, name(200): 1}
