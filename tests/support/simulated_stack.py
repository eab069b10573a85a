"""The real handlers on the boto3 stores, called when and how the template has Lambda call them.

Invocations run one after another on a logical clock, so an hour's polite crawl takes seconds.
"""

import json
import math
import time
from contextlib import contextmanager
from dataclasses import dataclass

from botocore.exceptions import ClientError
from moto.core import DEFAULT_ACCOUNT_ID
from moto.sqs.models import sqs_backends

from otsing_local.invoke import invoke, sqs_event
from tests.support.aws import on_moto
from tests.support.logical_time import LogicalTime
from tests.template.rendering import Template

_CONSUMERS = {"frontier": "fetch", "pages": "index", "chores": "index"}
_LONGEST_SECONDS = 12 * 3600
_TRIES = 300  # a job goes on from its last step, and has thousands of calls that may fail
_TICK = 0.01


@dataclass(frozen=True)
class Invocation:
    function: str
    messages: int
    seconds: float  # of waiting, by the logical clock
    cpu_seconds: float


class SimulatedStack:
    def __init__(self, connections, logical_time):
        self.connections, self.time, self.template = connections, logical_time, Template()
        self.invocations: list[Invocation] = []
        self.invoking = ""  # the function at work; with none, calls to AWS are Lambda's own
        self.disturb = lambda queue, deliveries: deliveries  # returns those to hand over
        self._schedule = json.loads(self._event("dispatch", "EachMinute")["Input"])
        self._next_round = logical_time.now

    def function(self, name):
        return self.template[f"{name.title()}Function"]

    def crawl(self):
        """Work until nothing is due, run the daily jobs, and leave everything searchable."""
        self.work()
        for job in ("rank", "catalogue"):
            assert any(self.invoke(job, {}) for _ in range(_TRIES)), f"{job} keeps failing"
        self.work()
        self.connections.index.refresh()

    def work(self):
        deadline = self.time.now + _LONGEST_SECONDS
        while not self.step():
            assert self.time.now < deadline, "the stack never came to rest"

    def step(self):
        """Make the next invocation. Returns whether it found that there is nothing to do."""
        due, queue = min((self._batch_due(name), name) for name in _CONSUMERS)
        self.time.reach(min(due, self._next_round))
        if due < self._next_round:
            self._deliver(queue)
            return False
        self._next_round = self.time.now + self._schedule["interval"]
        idle = self.invoke("dispatch", self._schedule).get("idle", False)
        return idle and all(self._batch_due(name) == math.inf for name in _CONSUMERS)

    def invoke(self, function, event):
        """The handler's answer, or {} if AWS failed it.

        Others may start while it waits, so the clock is set back to its start afterwards.
        """
        started, cpu, self.invoking = self.time.now, time.thread_time(), function
        try:
            return invoke(function, event, self.connections)
        except ClientError:
            return {}
        finally:
            spent = (self.time.now - started, time.thread_time() - cpu)
            self.invocations.append(Invocation(function, len(event.get("Records", ())), *spent))
            self.time.now, self.invoking = started + _TICK, ""

    def _deliver(self, name):
        queue, size = self.connections.queues.by_name()[name], self._source(name)["BatchSize"]
        received = queue.receive(size, self.template[f"{name.title()}Queue"]["VisibilityTimeout"])
        deliveries = self.disturb(queue, received)
        if answer := deliveries and self.invoke(_CONSUMERS[name], sqs_event(deliveries)):
            failed = {each["itemIdentifier"] for each in answer["batchItemFailures"]}
            queue.delete([each.receipt for each in deliveries if each.id not in failed])

    def _batch_due(self, name):
        """When a batch is full, or its window closes. No call to SQS tells that, so ask moto."""
        queue_name = self.connections.queues.by_name()[name]._url.rpartition("/")[2]
        messages = sqs_backends[DEFAULT_ACCOUNT_ID]["us-east-1"].queues[queue_name]._messages
        for message in messages:  # what an invocation sends later must not be seen sooner
            message.delayed_until = max(message.delayed_until, message.sent_timestamp)
        ready = sorted(max(each.delayed_until, each.visible_at) / 1000 for each in messages)
        source = self._source(name)
        closes = [first + source.get("MaximumBatchingWindowInSeconds", 0) for first in ready[:1]]
        return min([math.inf, *closes, *ready[source["BatchSize"] - 1 :]]) + _TICK

    def _source(self, queue):
        return self._event(_CONSUMERS[queue], queue.title())

    def _event(self, function, name):
        return self.function(function)["Events"][name]["Properties"]


@contextmanager
def simulated_stack(opensearch_url, index_prefix):
    logical = LogicalTime()
    with (
        on_moto(opensearch_url, index_prefix, logical.clock) as connections,
        logical.in_thread_pools(),
    ):
        yield SimulatedStack(connections, logical)
