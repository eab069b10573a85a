"""The dispatcher's part in rendering and OCR: it invokes their functions while pages wait."""

import os
from dataclasses import replace

from otsing.model.document import Need
from otsing.process import extraction
from otsing.process.extraction import StepState
from otsing.storage import Queue, control
from otsing.storage.rows import Rows

SECONDS_A_CALL = 50  # in which pages are begun, so that a call mostly ends before the next round


def start_extraction(rows: Rows, tasks: Queue, now: float) -> bool:
    """Returns whether a stack's functions have work. The local runtime calls its own."""
    state, is_busy = control.read(rows), False
    extraction.start_backfill(rows, tasks, state.settings)
    for need in extraction.runnable(state, now):
        if function := os.environ.get(f"OTSING_{need.name}_FUNCTION"):
            _invoke(rows, need, function, now)
            is_busy |= extraction.is_busy(rows, need, now)
    return is_busy


def _invoke(rows: Rows, need: Need, function: str, now: float) -> None:
    step = rows.get(StepState, need) or StepState()
    if now < step.invoked_at + SECONDS_A_CALL:  # a waiting command calls for a round every second
        return
    most = int(os.environ["OTSING_EXTRACT_CONCURRENCY"])
    if calls := extraction.count_due(rows, need, now, up_to=most):
        import boto3

        rows.put(need, replace(step, invoked_at=now, unanswered=step.unanswered + 1))
        client = boto3.client("lambda")
        for _ in range(calls):
            client.invoke(FunctionName=function, InvocationType="Event", Payload="{}")
