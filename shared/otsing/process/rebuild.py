"""Fills a new index from the page store, through the queue, while the old one answers."""

from dataclasses import dataclass, replace

from otsing.model.messages import Rebuild
from otsing.model.row import Row
from otsing.services import Services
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


def ensure_index(services: Services) -> None:
    """Create the index or, if it is lost or of an older format, start to fill a new one."""
    if services.index.ensure() and _stored(services) and not under_way(services.rows):
        start(services)


def start(services: Services) -> None:
    width = 1 if _stored(services) < _MANY_PAGES else 2
    parts = tuple(f"{number:0{width}x}" for number in range(16**width))
    services.rows.put(_ID, Rebuilding(services.index.begin_rebuild(), parts))
    resume(services)


def resume(services: Services) -> None:
    """Send the parts that are not done, as when their messages have been lost."""
    if not (job := under_way(services.rows)):
        return
    if job.index != services.index.building() and job.parts:
        start(services)  # the half-built index has gone
    elif job.parts:
        chores = [Rebuild(index=job.index, starting=part).message() for part in job.parts]
        services.queues.chores.send(chores)
    else:
        _finish(services, job)


def is_wanted(rows: Rows, chore: Rebuild) -> bool:
    job = under_way(rows)
    return job is not None and job.index == chore.index and chore.starting in job.parts


def finish_part(services: Services, chore: Rebuild) -> None:
    """The last part to finish puts the new index in the old one's place."""

    def done(old: Rebuilding | None) -> Rebuilding | None:
        if not old or old.index != chore.index:
            return old
        return replace(old, parts=tuple(part for part in old.parts if part != chore.starting))

    if (job := services.rows.change(Rebuilding, _ID, done)) and not job.parts:
        _finish(services, job)


def _finish(services: Services, job: Rebuilding) -> None:
    if services.index.building() == job.index:
        services.index.finish_rebuild(job.index)
    services.rows.change(Rebuilding, _ID, lambda old: None if old == job else old)


def _stored(services: Services) -> int:
    return services.table.totals().get("stored", 0)
