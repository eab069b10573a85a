"""Runs link analysis for as long as there is time, from wherever it was left."""

import math
import os
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace

from otsing.connections import Connections
from otsing.linkgraph import job as jobs
from otsing.linkgraph import log, tables
from otsing.linkgraph.steps import STEPS, TakeRanks, Worker

OpenEngine = Callable[[Connections, int, float], tables.Engine]
"""From the connections, the job's turn and the deadline to an engine."""


@dataclass(frozen=True)
class Outcome:
    done: bool
    pages: int
    links: int
    changed: int  # pages whose signals the job has rewritten
    step: str = ""  # the one to go on with


def open_engine(connections: Connections, turn: int, deadline: float) -> tables.Engine:
    """Athena where the stack names a workgroup and a database, or else DuckDB."""
    workgroup = os.environ.get("OTSING_ATHENA_WORKGROUP")
    database = os.environ.get("OTSING_GLUE_DATABASE")
    if not (workgroup and database):
        from otsing.linkgraph.duck import DuckEngine

        return DuckEngine(connections.bucket, turn)

    import boto3

    from otsing.linkgraph.athena import AthenaEngine

    return AthenaEngine(
        boto3.client("athena"),
        boto3.client("glue"),
        connections.bucket,
        workgroup=workgroup,
        database=database,
        clock=connections.clock,
        deadline=deadline,
    )


def analyse(
    connections: Connections,
    *,
    seconds: float = math.inf,
    only_resume: bool = False,
    take_ranks: TakeRanks | None = None,
    engines: OpenEngine = open_engine,
) -> Outcome:
    """Finish any job under way, then run one on what has been logged since, if anything has."""
    rows, deadline = connections.rows, connections.clock.now() + seconds
    job, changed, worked = jobs.read(rows), 0, False
    if not only_resume and connections.bucket.keys(log.PREFIX, limit=1):
        jobs.ask(rows)
        job = jobs.read(rows)
    while (job.step or job.wanted) and not (worked and connections.clock.now() >= deadline):
        with closing(engines(connections, job.turn, deadline)) as engine:
            job = _run(Worker(connections, engine, job, take_ranks), deadline)
        changed, worked = changed + job.changed, True
    return Outcome(not (job.step or job.wanted), job.pages, job.links, changed, job.step)


def _run(worker: Worker, deadline: float) -> jobs.Job:
    """Work until this job ends or the time does. Some progress is made in any case."""
    rows, bucket = worker.connections.rows, worker.connections.bucket
    if not worker.job.step:
        with suppress(jobs.Overtaken):
            jobs.advance(rows, replace(worker.job, step=next(iter(STEPS)), rounds=0, changed=0))
        worker.job = jobs.read(rows)
    while worker.job.step:
        try:
            _step(worker, deadline)
        except tables.StillRunning:
            return worker.job
        except Exception as error:
            _recover(worker, error)
        if worker.job.step and worker.connections.clock.now() >= deadline:
            return worker.job
    # What killed and overtaken workers left. A draft of a past turn can never be taken into use.
    for table in tables.stored(bucket) - set(worker.job.parts.values()):
        if tables.turn_of(table) < worker.job.turn:
            worker.engine.drop(table)
    return worker.job


def _step(worker: Worker, deadline: float) -> None:
    for moved in STEPS[worker.job.step](worker):
        before, worker.job = worker.job, jobs.advance(worker.connections.rows, moved)
        for table in set(before.parts.values()) - set(moved.parts.values()):
            worker.engine.drop(table)
        if worker.connections.clock.now() >= deadline:
            return


def _recover(worker: Worker, error: Exception) -> None:
    """A step fails harmlessly if another worker has finished it and dropped its tables."""
    try:
        # A new turn gives the next try a new table name, and so a new Athena query.
        jobs.advance(worker.connections.rows, worker.job)
    except jobs.Overtaken:
        worker.job = jobs.read(worker.connections.rows)
    else:
        raise error
