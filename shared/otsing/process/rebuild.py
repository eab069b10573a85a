"""Fills a new index from the stored documents, through the queue.

The old one answers meanwhile. If that is lost or of an older format, the new one is live at once.
"""

from dataclasses import replace

from otsing.index.aliases import Alias
from otsing.model.errors import ForeignIndex
from otsing.model.messages import Rebuild
from otsing.model.rebuilding import REBUILDING_ID, Rebuilding
from otsing.process import records
from otsing.storage import Queue, identity
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows

# Every other part is the beginning of some pages' ids.
CATALOGUE_PART, RECORDS_PART = "catalogue", "records"
_MANY_PAGES = 50_000  # from here on the work is split 256 ways, not 16


def under_way(rows: Rows) -> Rebuilding | None:
    return rows.get(Rebuilding, REBUILDING_ID)


def ensure_index(
    rows: Rows, pages: PageStore, tasks: Queue, index: Alias, *, take_over: bool = False
) -> None:
    """See that the installation has an index of its own and of this format, and that it is filled.

    Another installation's is an error, or with `take_over` is replaced.
    """
    job, us = under_way(rows), identity.read(rows)
    layout, is_current = index.inspect()
    if is_current and layout.live and not layout.owner:
        index.adopt(layout.live, us.id)
    elif not is_current or layout.owner != us.id:
        has_pages = bool(pages.ids(limit=1) or records.ids(rows, limit=1))
        # An older format names no owner. Its pages are not ours if we are new, or a copy.
        is_ours = layout.owner == us.id if layout.owner else has_pages and not us.is_copy
        if not (is_ours or take_over or (not layout.owner and index.is_empty())):
            raise ForeignIndex(index.name)
        index.replace(layout, us.id, to_fill=has_pages)
        layout = index.layout()
    # The mark on the index says that it is unfilled, so a kill before the job's row loses nothing.
    if layout.building and not (job and job.index == layout.building):
        _fill(rows, tasks, layout.building, from_nothing=layout.building == layout.live)


def start(rows: Rows, tasks: Queue, index: Alias) -> None:
    _fill(rows, tasks, index.begin(), from_nothing=False)


def resume(rows: Rows, tasks: Queue, index: Alias) -> None:
    """Send the parts that are not done, as when their messages have been lost."""
    if not (job := under_way(rows)):
        return
    if not job.parts:
        _finish(rows, index, job)
    elif job.index != index.building():
        start(rows, tasks, index)  # the half-built index has gone
    else:
        _send(tasks, job)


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


def _fill(rows: Rows, tasks: Queue, name: str, *, from_nothing: bool) -> None:
    width = 1 if rows.table.totals().get("stored", 0) < _MANY_PAGES else 2
    parts = (CATALOGUE_PART, RECORDS_PART, *(f"{number:0{width}x}" for number in range(16**width)))
    job = Rebuilding(name, parts, from_nothing)
    rows.put(REBUILDING_ID, job)
    _send(tasks, job)


def _send(tasks: Queue, job: Rebuilding) -> None:
    tasks.send([Rebuild(index=job.index, starting=part).message() for part in job.parts])


def _finish(rows: Rows, index: Alias, job: Rebuilding) -> None:
    if index.building() == job.index:
        index.finish(job.index)
    rows.change(Rebuilding, REBUILDING_ID, lambda old: None if old == job else old)
