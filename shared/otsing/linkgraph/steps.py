"""The steps of a job, in order. Each may be repeated, and yields the job as it should be stored."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from otsing.connections import Connections
from otsing.linkgraph import job as jobs
from otsing.linkgraph import log, publishing, queries, tables
from otsing.linkgraph.job import Job
from otsing.model import urls

_ROUNDS_A_CHECK = 5

TakeRanks = Callable[[Mapping[str, float]], None]


@dataclass
class Worker:
    connections: Connections
    engine: tables.Engine
    job: Job  # as last stored
    take_ranks: TakeRanks | None  # given when the crawl's order needs PageRank

    def make(self, part: str, text: str, spread_by: str | None = None) -> Job:
        job = self.job
        # Before the first job has left them, the lasting tables are empty folders.
        known = {each: tables.name(0, each) for each in queries.LASTING} | {"log": tables.LOG}
        query = tables.Query(text, known | dict(job.parts), spread_by)
        table = self.engine.make(tables.name(job.turn, part), query)
        return replace(job, parts={**job.parts, part: table})

    def ask(self, text: str) -> tuple[Job, Any]:
        """The one row that a query gives."""
        job = self.make("answer", text)
        [([row], _)] = tables.read(self.connections.bucket, job.parts["answer"])
        return job, row

    def batches(self, part: str) -> Iterator[tuple[list[Any], tables.Cursor]]:
        return tables.read(self.connections.bucket, self.job.parts[part], self.job.cursor)


Step = Callable[[Worker], Iterator[Job]]


def _next(job: Job) -> Job:
    names = list(STEPS)
    return replace(job, step=names[names.index(job.step) + 1], cursor=tables.Cursor())


def _table(part: str, text: str, spread_by: str | None = None) -> Step:
    def step(worker: Worker) -> Iterator[Job]:
        yield _next(worker.make(part, text, spread_by))

    return step


def _list_log(worker: Worker) -> Iterator[Job]:
    """Note the log's objects before they are merged: only those may be deleted afterwards."""
    job = worker.make("seen", queries.SEEN)
    for rows, _ in tables.read(worker.connections.bucket, job.parts["seen"]):
        for row in rows:
            log.check_format(row["batch"])
    yield _next(job)


def _prune_log(worker: Worker) -> Iterator[Job]:
    for rows, cursor in worker.batches("seen"):
        tables.delete(worker.connections.bucket, [log.PREFIX + row["batch"] for row in rows])
        yield replace(worker.job, cursor=cursor)
    yield _next(worker.job)


def _round(worker: Worker) -> Iterator[Job]:
    job = replace(worker.make("ranks", queries.ROUND), rounds=worker.job.rounds + 1)
    yield job if job.rounds % _ROUNDS_A_CHECK else _next(job)


def _check(worker: Worker) -> Iterator[Job]:
    job, error = worker.ask(queries.ERROR)
    yield _next(job) if error["bound"] < queries.TOLERANCE else replace(job, step="PageRank")


def _publish(worker: Worker) -> Iterator[Job]:
    for rows, cursor in worker.batches("changes"):
        job = worker.job
        publishing.publish(
            worker.connections, rows, partial(jobs.confirm, worker.connections.rows, job)
        )
        yield replace(job, cursor=cursor, changed=job.changed + len(rows))
    yield _next(worker.job)


def _score(worker: Worker) -> Iterator[Job]:
    yield _next(worker.make("scores", queries.SCORES, "url") if worker.take_ranks else worker.job)


def _order_crawl(worker: Worker) -> Iterator[Job]:
    if worker.take_ranks and "scores" in worker.job.parts:
        for rows, cursor in worker.batches("scores"):
            worker.take_ranks({urls.page_id(row["url"]): row["score"] for row in rows})
            yield replace(worker.job, cursor=cursor)
    yield _next(worker.job)


def _finish(worker: Worker) -> Iterator[Job]:
    job, totals = worker.ask(queries.TOTALS)
    left = {"links": job.parts["links"], "published": job.parts["signals"]}
    yield replace(job, step="", parts=left, **totals)


STEPS: dict[str, Step] = {
    "listing the log": _list_log,
    "finding each page's latest record": _table("pages", queries.PAGES),
    "compacting the log": _table("links", queries.LINKS),
    "deleting the merged log": _prune_log,
    "following redirects": _table("moves", queries.MOVES),
    "building the graph": _table("pairs", queries.PAIRS),
    "weighing links": _table("edges", queries.EDGES),
    "listing pages": _table("ranks", queries.START),
    "PageRank": _round,
    "checking PageRank": _check,
    "counting anchor text": _table("wordings", queries.WORDINGS),
    "gathering anchor text": _table("anchors", queries.ANCHORS),
    "rounding signals": _table("signals", queries.SIGNALS),
    "finding changes": _table("changes", queries.CHANGES, "url"),
    "publishing changes": _publish,
    "scoring URLs": _score,
    "ordering the crawl": _order_crawl,
    "counting": _finish,
}
