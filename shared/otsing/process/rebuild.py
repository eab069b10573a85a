"""Fills a new index from the page store, through the queue, while the old one answers."""

from dataclasses import dataclass, replace

from otsing.connections import Connections
from otsing.model.messages import Rebuild
from otsing.model.row import Row
from otsing.storage.rows import Rows

_ID = "main"
_MANY_PAGES = 50_000  # from here on the work is split 256 ways, not 16


@dataclass(frozen=True)
class Rebuilding(Row):
    kind = "rebuilding"

    index: str
    parts: tuple[str, ...]  # the beginnings of the ids that are still to be written


def under_way(rows: Rows) -> Rebuilding | None:
    return rows.get(Rebuilding, _ID)


def ensure_index(connections: Connections) -> None:
    """Create the index or, if it is lost or of an older format, start to fill a new one."""
    if connections.index.ensure() and _stored(connections) and not under_way(connections.rows):
        start(connections)


def start(connections: Connections) -> None:
    width = 1 if _stored(connections) < _MANY_PAGES else 2
    parts = tuple(f"{number:0{width}x}" for number in range(16**width))
    connections.rows.put(_ID, Rebuilding(connections.index.begin_rebuild(), parts))
    resume(connections)


def resume(connections: Connections) -> None:
    """Send the parts that are not done, as when their messages have been lost."""
    if not (job := under_way(connections.rows)):
        return
    if job.index != connections.index.building() and job.parts:
        start(connections)  # the half-built index has gone
    elif job.parts:
        chores = [Rebuild(index=job.index, starting=part).message() for part in job.parts]
        connections.queues.tasks.send(chores)
    else:
        _finish(connections, job)


def is_wanted(rows: Rows, chore: Rebuild) -> bool:
    job = under_way(rows)
    return job is not None and job.index == chore.index and chore.starting in job.parts


def finish_part(connections: Connections, chore: Rebuild) -> None:
    """The last part to finish puts the new index in the old one's place."""

    def done(old: Rebuilding | None) -> Rebuilding | None:
        if not old or old.index != chore.index:
            return old
        return replace(old, parts=tuple(part for part in old.parts if part != chore.starting))

    if (job := connections.rows.change(Rebuilding, _ID, done)) and not job.parts:
        _finish(connections, job)


def _finish(connections: Connections, job: Rebuilding) -> None:
    if connections.index.building() == job.index:
        connections.index.finish_rebuild(job.index)
    connections.rows.change(Rebuilding, _ID, lambda old: None if old == job else old)


def _stored(connections: Connections) -> int:
    return connections.table.totals().get("stored", 0)
