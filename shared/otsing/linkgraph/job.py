"""The row that says how far site analysis has come.

Workers take no lock, so a killed one holds nobody up. Each does the step that the row names,
under names of its own, and the first to move the row on has done it. The others' work is dropped.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated

from otsing.linkgraph import tables
from otsing.model.errors import NewerFormat
from otsing.model.row import Row, stored_as
from otsing.storage.rows import Rows

FORMAT = 2  # of the tables that a job leaves
_ID = "main"


@dataclass(frozen=True)
class Job(Row):
    kind = "link-job"

    format: int = 1  # a job that is begun takes FORMAT
    revision: Annotated[int, stored_as("turn")] = 0  # rises with every change, across all jobs
    step: str = ""  # blank between jobs
    rounds: int = 0
    cursor: tables.Cursor = field(default_factory=tables.Cursor)
    parts: Mapping[str, str] = field(
        default_factory=dict
    )  # by the name that queries give it, each table
    wanted: bool = False  # a job has been asked for since this one began
    now: float = 0  # the time by which its events are over or not
    due_at: float | None = None  # when the next event is over, which calls for a job
    pages: int = 0
    links: int = 0
    changed: int = 0


class Overtaken(Exception):
    """Another worker has moved the job on."""


def read(rows: Rows) -> Job:
    job = rows.get(Job, _ID) or Job()
    if job.format > FORMAT:
        raise NewerFormat("The link graph", job.format)
    return job


def ask(rows: Rows) -> None:
    rows.change(Job, _ID, lambda job: replace(job or Job(), wanted=True))


def confirm(rows: Rows, job: Job) -> None:
    if read(rows).revision != job.revision:
        raise Overtaken


def advance(rows: Rows, job: Job) -> Job:
    """Store the job as a worker has left it, unless another was first."""

    def move(current: Job | None) -> Job:
        current = current or Job()
        if current.revision != job.revision:
            raise Overtaken
        # A job that begins now is the one that was asked for.
        return replace(job, revision=job.revision + 1, wanted=current.wanted and bool(current.step))

    return rows.change(Job, _ID, move) or job
