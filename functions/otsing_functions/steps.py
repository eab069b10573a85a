"""How the embed, render and OCR functions are invoked on a stack: by the dispatcher, while pages
wait, and only so many at once. The local runtime calls them itself.

Their events may have `seconds`, after which no page is begun, and the `call` that was reserved.
"""

import json
import os
from collections.abc import Callable
from contextlib import nullcontext

from otsing.model.clock import Clock, Deadline
from otsing.process import steps
from otsing.storage import Queue, control
from otsing.storage.jobs import JobQueue
from otsing.storage.rows import Rows
from otsing_functions.binding import Event, Function

SECONDS_A_CALL = 50  # in which pages are begun, so that a call mostly ends before the next round


def start_steps(rows: Rows, tasks: Queue, now: float) -> bool:
    """The dispatcher's part. Returns whether a stack's functions have work."""
    state, is_busy = control.read(rows), False
    steps.start_tasks(rows, tasks, state)
    for step in steps.runnable(rows, state, now):
        if function := os.environ.get(f"OTSING_{step.upper()}_FUNCTION"):
            jobs = JobQueue(rows, step)
            if calls := jobs.reserve_calls(now, int(os.environ["OTSING_STEP_CONCURRENCY"])):
                _invoke(function, calls)
            is_busy |= jobs.is_busy(now)
    return is_busy


def step_function(jobs: JobQueue, clock: Clock, work: Callable[[Deadline], Event]) -> Function:
    def run(event: Event, seconds: float) -> Event:
        call = event.get("call")
        with jobs.running(call, Deadline.after(clock, seconds)) if call else nullcontext():
            return work(Deadline.after(clock, event.get("seconds", SECONDS_A_CALL)))

    return run


def _invoke(function: str, calls: list[str]) -> None:
    import boto3

    client = boto3.client("lambda")
    for call in calls:
        payload = json.dumps({"call": call})
        client.invoke(FunctionName=function, InvocationType="Event", Payload=payload)
