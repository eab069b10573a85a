"""Runs site analysis for as long as there is time, from wherever it was left."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from otsing.linkgraph import healing, log, tables
from otsing.linkgraph import job as jobs
from otsing.linkgraph.steps import STEPS, JobWorker, Listeners
from otsing.model.clock import HOUR, Deadline
from otsing.storage import Bucket, Queue
from otsing.storage.rows import Rows

OpenEngine = Callable[[Bucket, int, Deadline], tables.Engine]
"""From the bucket, the job's revision and the deadline to an engine."""


@dataclass(frozen=True)
class RankReport:
    done: bool
    pages: int
    links: int
    changed: int  # pages whose signals the job has rewritten
    step: str = ""  # the one to go on with


def open_engine(bucket: Bucket, revision: int, deadline: Deadline) -> tables.Engine:
    """Athena where the stack names a workgroup and a database, or else DuckDB."""
    workgroup = os.environ.get("OTSING_ATHENA_WORKGROUP")
    database = os.environ.get("OTSING_GLUE_DATABASE")
    if not (workgroup and database):
        from otsing.linkgraph.duck import DuckEngine

        return DuckEngine(bucket, revision)

    import boto3

    from otsing.linkgraph.athena import AthenaEngine

    return AthenaEngine(
        boto3.client("athena"),
        boto3.client("glue"),
        bucket,
        workgroup=workgroup,
        database=database,
        deadline=deadline,
    )


def analyse(
    rows: Rows,
    bucket: Bucket,
    tasks: Queue,
    deadline: Deadline,
    *,
    only_resume: bool = False,
    listeners: Listeners | None = None,
    engines: OpenEngine = open_engine,
) -> RankReport:
    """Finish any job under way, then run one on what has been logged since, if anything has."""
    healing.check(rows, bucket, tasks)
    job, changed, worked = jobs.read(rows), 0, False
    if not only_resume and (has_log(bucket) or _is_outdated(job, deadline.clock.now())):
        jobs.ask(rows)
        job = jobs.read(rows)
    while (job.step or job.wanted) and not (worked and deadline.has_passed()):
        with closing(engines(bucket, job.revision, deadline)) as engine:
            job = _run(
                JobWorker(rows, bucket, tasks, engine, job, listeners or Listeners()), deadline
            )
        changed, worked = changed + job.changed, True
    return RankReport(not (job.step or job.wanted), job.pages, job.links, changed, job.step)


def has_log(bucket: Bucket) -> bool:
    """Whether anything has been logged since the last job."""
    return bool(bucket.keys(log.PREFIX, limit=1))


def _is_outdated(job: jobs.Job, now: float) -> bool:
    """An event has ended since the last job, or that ran by a clock which was fast."""
    return now < job.now - HOUR or (job.due_at is not None and job.due_at < now)


def _run(worker: JobWorker, deadline: Deadline) -> jobs.Job:
    """Work until this job ends or the time does. Some progress is made in any case."""
    rows, bucket = worker.rows, worker.bucket
    if not worker.job.step:
        with suppress(jobs.Overtaken):
            begun = replace(worker.job, step=next(iter(STEPS)), rounds=0, changed=0)
            jobs.advance(rows, replace(begun, format=jobs.FORMAT, now=deadline.clock.now()))
        worker.job = jobs.read(rows)
    while worker.job.step:
        try:
            _step(worker, deadline)
        except tables.StillRunning:
            return worker.job
        except tables.Damaged as damage:
            worker.job = healing.restart(rows, bucket, worker.tasks, worker.job, damage)
        except Exception as error:
            _recover(worker, error)
        if worker.job.step and deadline.has_passed():
            return worker.job
    # Drop what killed and overtaken workers left: no job can come to use a past revision's table.
    for table in tables.stored(bucket) - set(worker.job.parts.values()):
        if tables.revision_of(table) < worker.job.revision:
            worker.engine.drop(table)
    return worker.job


def _step(worker: JobWorker, deadline: Deadline) -> None:
    for moved in STEPS[worker.job.step](worker):
        before, worker.job = worker.job, jobs.advance(worker.rows, moved)
        for table in set(before.parts.values()) - set(moved.parts.values()):
            worker.engine.drop(table)
        if deadline.has_passed():
            return


def _recover(worker: JobWorker, error: Exception) -> None:
    """A step fails harmlessly if another worker has finished it and dropped its tables."""
    try:
        # A new revision gives the next try a new table name, and so a new Athena query.
        jobs.advance(worker.rows, worker.job)
    except jobs.Overtaken:
        worker.job = jobs.read(worker.rows)
    else:
        raise error
