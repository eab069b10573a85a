"""The slow steps that run beside a crawl: which may run now, and whether to wait for them."""

from otsing.model.clock import DAY
from otsing.model.document import Need
from otsing.process import drawings, extraction
from otsing.semantic import models
from otsing.storage import Queue, control
from otsing.storage.control import Control
from otsing.storage.jobs import EMBED, STEPS, JobQueue
from otsing.storage.rows import Rows


def runnable(rows: Rows, state: Control, now: float) -> set[str]:
    """A browser makes requests, and so rests when the crawl does."""
    steps: set[str] = {*extraction.wanted(state.settings.content)}
    if state.pause(now):
        steps.discard(Need.RENDER)
    if models.in_use(rows, state.settings):
        steps.add(EMBED)
    return steps


def any_busy(rows: Rows, now: float) -> bool:
    steps = runnable(rows, control.read(rows), now)
    return any(JobQueue(rows, step).is_busy(now) for step in steps)


def start_tasks(rows: Rows, tasks: Queue, state: Control) -> None:
    """Send the tasks that a change of the settings or the blocks calls for."""
    extraction.start_backfill(rows, tasks, state.settings)
    drawings.start_check(rows, tasks, state.settings)


def hasten(rows: Rows, now: float) -> None:
    repeat_seconds = control.read(rows).settings.crawl.refresh_days * DAY
    for step in STEPS:
        JobQueue(rows, step).hasten(now, repeat_seconds)
