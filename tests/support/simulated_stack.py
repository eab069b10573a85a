"""The real handlers on the boto3 stores, called when and how the template has Lambda call them.

Each function has the template's time-out, concurrency, rights and share of a processor. Each call
that it makes takes the time in `WAITS`. All of it passes on a logical clock.
"""

import json
import math
import os
import random
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace
from unittest.mock import patch

from botocore.exceptions import ClientError
from moto.core import DEFAULT_ACCOUNT_ID
from moto.sqs.models import sqs_backends

from otsing.connections import on_aws
from otsing.fetch.http import Client
from otsing.index.connection import Connection
from otsing.storage.log import NoLog
from otsing_local.invoke import sqs_event
from tests.support.aws import moto, new_resources
from tests.support.logical_time import LogicalTime, Process
from tests.support.memory_aws import MemoryAws
from tests.template.rendering import Template

# Seconds. They are assumed, since only AWS could tell: see docs/developers/performance.md.
WAITS = {"dynamodb": 0.005, "sqs": 0.01, "s3": 0.03, "opensearch": 0.1, "web": 0.3}
COLD_START = 1.0
# The processor time that botocore takes for a call, and for each item of its answer.
CLIENT_CPU, CLIENT_CPU_AN_ITEM = 0.002, 0.00003

_CONSUMERS = {"frontier": "fetch", "pages": "index", "chores": "index"}
_MB_A_PROCESSOR = 1769
_FIRST_POLLERS = 5  # Lambda reads a queue with so many, and adds 300 a minute while messages wait
_POLLERS_A_SECOND = 5
_LONGEST_SECONDS = 12 * 3600
_TRIES = 300  # a job goes on from its last step, and has thousands of calls that may fail
_TICK = 0.1


@dataclass
class Invocation(Process):
    messages: int = 0
    started: float = 0
    seconds: float = 0
    answer: dict | None = None  # {} if it failed or timed out


@dataclass
class _Batch:
    closes_at: float
    deliveries: list = field(default_factory=list)


@dataclass
class _Trigger:
    """Lambda's pollers on one queue. Each gathers a batch of its own."""

    queue: str
    size: int
    window: float
    concurrency: int
    pollers: float = _FIRST_POLLERS
    running: int = 0
    gathering: list[_Batch] = field(default_factory=list)

    @property
    def free(self):
        return min(int(self.pollers), self.concurrency) - self.running


class SimulatedStack:
    def __init__(self, aws, logical_time, template, opensearch_url, index_prefix):
        self.aws, self.time, self.template = aws, logical_time, template
        self.environ = aws.environ | {
            "OTSING_OPENSEARCH_URL": opensearch_url,
            "OTSING_INDEX": index_prefix,
        }
        self.connections = replace(on_aws(self.environ, aws), clock=logical_time.clock)
        self.invocations: list[Invocation] = []
        self.disturb = lambda queue, deliveries: deliveries  # returns those to hand over
        self.stand_ins = {}  # by function: what to call in place of its handler's `bind`
        self.denied = set()  # of (function, action, resource), which the template does not allow
        self.measured = set()  # the functions that are charged the processor time that they use

        self._schedule = json.loads(self._event("dispatch", "EachMinute")["Input"])
        self._next_round, self._last_round = logical_time.now, None
        self._triggers = [self._trigger(queue) for queue in _CONSUMERS]
        self._warm = defaultdict(list)  # by function: the handlers of its idle environments
        self._running = []  # of (invocation, when it times out, what to do at its end)
        self._dice = random.Random(0)
        self._allows = cache(
            lambda name, *right: template.allows(f"{name.title()}Function", *right)
        )

    @property
    def invoking(self):
        """The function at work. With none, calls to AWS are the test's or Lambda's own."""
        return self.time.process.name

    @property
    def timed_out(self):
        return [each for each in self.invocations if each.killed]

    def function(self, name):
        return self.template[f"{name.title()}Function"]

    def check_rights(self, function, service, operation, request):
        for action, resource in _rights_for(service, operation, request, self.environ):
            if function not in self.stand_ins and not self._allows(function, action, resource):
                self.denied.add((function, action, resource))

    def crawl(self):
        """Work until nothing is due, run the daily jobs, and leave everything searchable."""
        self.work()
        for job in ("rank", "catalogue"):
            assert any(self.invoke(job, {}) for _ in range(_TRIES)), f"{job} keeps failing"
        self.work()
        self.connections.index.refresh()

    def work(self):
        self._last_round, end = None, self.time.now + _LONGEST_SECONDS
        while not self._is_at_rest():
            assert self.time.now < end, "the stack never came to rest"
            self._tick(end, poll=False)  # a stack that looks for news never rests for long

    def run(self, seconds):
        end = self.time.now + seconds
        while self.time.now < end:
            self._tick(end)

    def invoke(self, function, event):
        """The handler's answer, or {} if it failed. Nothing else is started meanwhile."""
        invocation = self._start(function, event)
        while invocation.answer is None:
            self._pass(_TICK)
        return invocation.answer

    def _is_at_rest(self):
        idle = self._last_round and (self._last_round.answer or {}).get("idle")
        return idle and not self._running and self._next_message() == math.inf

    def _next_message(self):
        closing = [batch.closes_at for each in self._triggers for batch in each.gathering]
        return min(*map(self.aws.next_visible, _CONSUMERS), *closing)

    def _tick(self, end, *, poll=True):
        if self.time.now >= self._next_round:
            self._next_round = self.time.now + self._schedule["interval"]
            self._last_round = self._start("dispatch", self._schedule | {"poll": poll})
        for trigger in self._triggers:
            self._poll(trigger)
        quiet_until = 0 if self._running else min(self._next_round, self._next_message(), end)
        self._pass(max(_TICK, quiet_until - self.time.now))

    def _pass(self, seconds):
        self.time.sleep(seconds)
        for each in list(self._running):
            invocation, timeout, on_end = each
            if invocation.answer is None and self.time.now >= invocation.started + timeout:
                invocation.killed, invocation.answer, invocation.seconds = True, {}, timeout
            if invocation.answer is not None:
                self._running.remove(each)
                on_end(invocation.answer)

    def _poll(self, trigger):
        queue = self.connections.queues.by_name()[trigger.queue]
        visibility = self.template[f"{trigger.queue.title()}Queue"]["VisibilityTimeout"]
        while trigger.free > 0 and self.aws.next_visible(trigger.queue) <= self.time.now:
            poller = self._dice.randrange(min(trigger.free, _FIRST_POLLERS))
            if poller >= len(trigger.gathering):
                trigger.gathering.append(_Batch(self.time.now + trigger.window))
            batch = trigger.gathering[min(poller, len(trigger.gathering) - 1)]
            received = queue.receive(min(10, trigger.size - len(batch.deliveries)), visibility)
            batch.deliveries += received
            if len(batch.deliveries) == trigger.size or not trigger.window:
                self._deliver(trigger, queue, batch)
            if not received:
                break
        for batch in [each for each in trigger.gathering if each.closes_at <= self.time.now]:
            self._deliver(trigger, queue, batch)
        if self.aws.next_visible(trigger.queue) <= self.time.now:
            trigger.pollers = min(trigger.pollers + _POLLERS_A_SECOND * _TICK, trigger.concurrency)
        else:
            busy = trigger.running + len(trigger.gathering)
            trigger.pollers = max(trigger.pollers - _TICK, busy, _FIRST_POLLERS)

    def _deliver(self, trigger, queue, batch):
        trigger.gathering.remove(batch)
        if not (deliveries := self.disturb(queue, batch.deliveries)):
            return

        def on_end(answer):
            trigger.running -= 1
            if answer:
                failed = {each["itemIdentifier"] for each in answer["batchItemFailures"]}
                queue.delete([each.receipt for each in deliveries if each.id not in failed])

        trigger.running += 1
        self._start(_CONSUMERS[trigger.queue], sqs_event(deliveries), on_end)

    def _start(self, function, event, on_end=lambda answer: None):
        timeout, memory = (self.function(function)[name] for name in ("Timeout", "MemorySize"))
        invocation = Invocation(
            function,
            speed=min(1, memory / _MB_A_PROCESSOR),
            measured=function in self.measured,
            messages=len(event.get("Records", ())),
            started=self.time.now,
        )

        def run():
            handler = self._handler(function)
            try:
                answer = handler(event, invocation.started + timeout - self.time.now)
            except ClientError:
                answer = {}
            self.time.sleep(0)  # for the processor time of its last steps
            invocation.answer, invocation.seconds = answer, self.time.now - invocation.started
            self._warm[function].append(handler)

        self.invocations.append(invocation)
        self._running.append((invocation, timeout, on_end))
        self.time.start(run, invocation)
        return invocation

    def _handler(self, function):
        """That of an idle environment, or of a new one, with stores and caches of its own."""
        if self._warm[function]:
            return self._warm[function].pop()
        self.time.sleep(COLD_START)
        clients = {name: _Slowed(self, function, name) for name in ("dynamodb", "sqs", "s3")}
        stores = on_aws(self.environ, SimpleNamespace(**clients))
        connections = replace(stores, clock=self.time.clock, search_log=NoLog())
        if self.connections.opensearch_url:
            vars(connections)["index"] = self.connections.index  # its dictionaries load slowly
        bind = self.stand_ins.get(function) or import_module(f"otsing_functions.{function}").bind
        return bind(connections)

    def _trigger(self, queue):
        event = self._event(_CONSUMERS[queue], queue.title())
        window = event.get("MaximumBatchingWindowInSeconds", 0)
        concurrency = int(event["ScalingConfig"]["MaximumConcurrency"])
        return _Trigger(queue, event["BatchSize"], window, concurrency)

    def _event(self, function, name):
        return self.function(function)["Events"][name]["Properties"]


class _Slowed:
    """A client whose calls take effect halfway through their wait."""

    def __init__(self, stack, function, service):
        self._time, self._client = stack.time, getattr(stack.aws, service)
        self._wait, self.exceptions = WAITS[service], self._client.exceptions
        self._check = partial(stack.check_rights, function, service)

    def __getattr__(self, name):
        return lambda *args, **request: self._call(name, args, request)

    def _call(self, name, args, request):
        self._check(name, request)
        operation = getattr(self._client, name)
        time = self._time
        time.process.compute(CLIENT_CPU, time.now)
        time.sleep(self._wait / 2)
        try:
            answer = operation(*args, **request)
            if isinstance(answer, dict):
                items = answer.get("Items") or next(iter(answer.get("Responses", {}).values()), ())
                time.process.compute(CLIENT_CPU_AN_ITEM * len(items), time.now)
            return answer
        finally:
            time.sleep(self._wait / 2)


def _rights_for(service, operation, request, environ):
    """The actions and resources that IAM would ask about, named as `Template` names them."""
    action = f"{service}:{operation.title().replace('_', '')}".removesuffix("Batch")
    if service == "sqs":
        [variable] = (name for name, url in environ.items() if url == request["QueueUrl"])
        return [(action, variable.removeprefix("OTSING").title().replace("_", "") + ".Arn")]
    if service == "s3" and "Key" in request:
        return [(action, f"Bucket.Arn/{request['Key'].rpartition('/')[0]}/")]
    if service == "s3":
        return [("s3:ListBucket", "Bucket.Arn")]
    steps = [f"dynamodb:{kind}Item" for step in request.get("TransactItems", ()) for kind in step]
    return [(each, "Table.Arn") for each in steps or [action]]


class _OnMoto:
    """What `MemoryAws` is to the stack, but through botocore, so that a test can spoil calls."""

    def __init__(self, environ):
        clients, self.environ = moto().clients, environ
        self.dynamodb, self.sqs, self.s3 = clients.dynamodb, clients.sqs, clients.s3

    def next_visible(self, queue):
        """No call to SQS tells that, so ask moto itself."""
        name = self.environ[f"OTSING_{queue.upper()}_QUEUE"].rpartition("/")[2]
        messages = sqs_backends[DEFAULT_ACCOUNT_ID]["us-east-1"].queues[name]._messages
        times = (max(each.delayed_until, each.visible_at) / 1000 for each in messages)
        return min(times, default=math.inf)


@contextmanager
def simulated_stack(opensearch_url, index_prefix, *, on_moto=False, **parameters):
    """`parameters` are the template's."""
    logical, template = LogicalTime(), Template(**parameters)
    variables = template["DispatchFunction"]["Environment"]["Variables"]
    sizes = {name: str(value) for name, value in variables.items() if "CONCURRENCY" in name}
    with ExitStack() as patches:
        for each in (
            logical.in_thread_pools(),
            patch.dict(os.environ, sizes),
            patch("otsing.storage.rows.time", logical),
            patch("otsing.storage.aws.batches.time", logical),
            patch("otsing.storage.aws.totals.threading", SimpleNamespace(Lock=logical.lock)),
            patch("otsing.frontier.bandwidth.threading", SimpleNamespace(Lock=logical.lock)),
            _slowed(logical, Client, "get", WAITS["web"]),
            _slowed(logical, Connection, "call", WAITS["opensearch"]),
        ):
            patches.enter_context(each)
        if on_moto:
            aws = _OnMoto(patches.enter_context(new_resources(logical.clock)))
        else:
            aws = MemoryAws(logical.clock.now)
        stack = SimulatedStack(aws, logical, template, opensearch_url, index_prefix)
        yield stack
        assert not stack.denied, f"The template does not allow {stack.denied}."


def _slowed(logical, owner, method, seconds):
    """The call takes effect at once, and a function gets its answer after `seconds`."""
    real = getattr(owner, method)

    def slowly(*args, **kwargs):
        answer = real(*args, **kwargs)
        if logical.process.name:
            logical.sleep(seconds)
        return answer

    return patch.object(owner, method, slowly)
