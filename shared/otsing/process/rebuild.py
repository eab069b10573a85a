"""Fills a new index from the stored documents, through the queue, while the old one answers."""

from dataclasses import replace

from otsing.index.aliases import Alias
from otsing.model.messages import Rebuild
from otsing.model.rebuilding import REBUILDING_ID, Rebuilding
from otsing.storage import Queue
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows

_MANY_PAGES = 50_000  # from here on the work is split 256 ways, not 16


def under_way(rows: Rows) -> Rebuilding | None:
    return rows.get(Rebuilding, REBUILDING_ID)


def ensure_index(rows: Rows, pages: PageStore, tasks: Queue, index: Alias) -> None:
    """Create the index or, if it is lost or of an older format, start to fill a new one."""
    if index.ensure() and pages.ids(limit=1):
        job = under_way(rows)
        if not job or job.index != index.building():  # a half-built one may have been lost too
            start(rows, tasks, index)


def start(rows: Rows, tasks: Queue, index: Alias) -> None:
    width = 1 if rows.table.totals().get("stored", 0) < _MANY_PAGES else 2
    parts = tuple(f"{number:0{width}x}" for number in range(16**width))
    rows.put(
        REBUILDING_ID,
        Rebuilding(index.begin(), parts, from_nothing=index.is_empty()),
    )
    resume(rows, tasks, index)


def resume(rows: Rows, tasks: Queue, index: Alias) -> None:
    """Send the parts that are not done, as when their messages have been lost."""
    if not (job := under_way(rows)):
        return
    if not job.parts:
        _finish(rows, index, job)
    elif job.index != index.building():
        start(rows, tasks, index)  # the half-built index has gone
    else:
        tasks.send([Rebuild(index=job.index, starting=part).message() for part in job.parts])


def is_wanted(rows: Rows, task: Rebuild) -> bool:
    job = under_way(rows)
    return job is not None and job.index == task.index and task.starting in job.parts


def finish_part(rows: Rows, index: Alias, task: Rebuild) -> None:
    """The last part to finish puts the new index in the old one's place."""

    def done(old: Rebuilding | None) -> Rebuilding | None:
        if not old or old.index != task.index:
            return old
        return replace(old, parts=tuple(part for part in old.parts if part != task.starting))

    if (job := rows.change(Rebuilding, REBUILDING_ID, done)) and not job.parts:
        _finish(rows, index, job)


def _finish(rows: Rows, index: Alias, job: Rebuilding) -> None:
    if index.building() == job.index:
        index.finish(job.index)
    rows.change(Rebuilding, REBUILDING_ID, lambda old: None if old == job else old)
