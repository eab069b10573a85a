"""The steps of a job, in order. Each may be repeated, and yields the job as it should be stored."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from otsing.linkgraph import job as jobs
from otsing.linkgraph import judging, log, queries, site_queries, tables
from otsing.linkgraph.job import Job
from otsing.model import urls
from otsing.model.messages import IndexPages
from otsing.model.signals import Signals
from otsing.storage import Bucket, Queue
from otsing.storage.rows import Change, Rows

_ROUNDS_A_CHECK = 5
_PAGES_A_MESSAGE = 100  # each message is an invocation, with its own calls to OpenSearch


@dataclass(frozen=True)
class Listeners:
    """What the frontier wants to be told. A table that nobody wants is not made."""

    ranks: Callable[[Mapping[str, float]], None] | None = None  # each URL's score, by its id
    unlinked: Callable[[list[str]], None] | None = None  # see queries.UNLINKED


@dataclass
class JobWorker:
    rows: Rows
    bucket: Bucket
    tasks: Queue
    engine: tables.Engine
    job: Job  # as last stored
    listeners: Listeners

    def make(self, part: str, text: str, spread_by: str | None = None) -> Job:
        job = self.job
        # Before the first job has left them, the declared tables are empty folders.
        known = {each: tables.empty(each) for each in queries.DECLARED} | {"log": tables.LOG}
        query = tables.SqlQuery(text, known | dict(job.parts), spread_by)
        table = self.engine.make(tables.name(job.revision, part), query)
        return replace(job, parts={**job.parts, part: table})

    def ask(self, text: str) -> tuple[Job, Any]:
        """The one row that a query gives."""
        job = self.make("answer", text)
        [([row], _)] = tables.read(self.bucket, job.parts["answer"])
        return job, row

    def batches(self, part: str) -> Iterator[tuple[list[Any], tables.Cursor]]:
        return tables.read(self.bucket, self.job.parts[part], self.job.cursor)


Step = Callable[[JobWorker], Iterator[Job]]


def _next(job: Job) -> Job:
    names = list(STEPS)
    return replace(job, step=names[names.index(job.step) + 1], cursor=tables.Cursor())


def _table(part: str, text: str, spread_by: str | None = None) -> Step:
    def step(worker: JobWorker) -> Iterator[Job]:
        yield _next(worker.make(part, text, spread_by))

    return step


def _judged(
    part: str,
    source: str,
    column: str,
    rule: Callable[[list[Any], float], Iterable[dict[str, Any]]],
) -> Step:
    """Make a table by a rule that is given all rows with one value of a column, and the time."""

    def step(worker: JobWorker) -> Iterator[Job]:
        if part not in worker.job.parts:
            table = tables.name(worker.job.revision, part)
            yield replace(worker.job, parts={**worker.job.parts, part: table})
        job, bucket = worker.job, worker.bucket
        for number, key in enumerate(tables.files(bucket, job.parts[source])):
            if key > job.cursor.key:
                groups = tables.groups(bucket, job.parts[source], key, column)
                rows = (row for group in groups for row in rule(group, job.now))
                tables.write(bucket, job.parts[part], number, rows, queries.DECLARED[part])
                yield replace(worker.job, cursor=tables.Cursor(key))
        yield _next(worker.job)

    return step


def _prune_log(worker: JobWorker) -> Iterator[Job]:
    for rows, cursor in worker.batches("seen"):
        tables.delete(worker.bucket, [log.PREFIX + row["batch"] for row in rows])
        yield replace(worker.job, cursor=cursor)
    yield _next(worker.job)


def _round(worker: JobWorker) -> Iterator[Job]:
    job = replace(worker.make("ranks", queries.ROUND), rounds=worker.job.rounds + 1)
    yield job if job.rounds % _ROUNDS_A_CHECK else _next(job)


def _check(worker: JobWorker) -> Iterator[Job]:
    job, error = worker.ask(queries.ERROR)
    yield _next(job) if error["bound"] < queries.TOLERANCE else replace(job, step="PageRank")


def _publish(worker: JobWorker) -> Iterator[Job]:
    for rows, cursor in worker.batches("changes"):
        job = worker.job
        wanted = {urls.page_id(row["url"]): judging.decode(row["signals"]) for row in rows}
        changes = {id: _set_to(signals) for id, signals in wanted.items()}
        # The job is confirmed after each reading of the rows. Whatever a later job writes after
        # that changes their versions, so a stalled worker cannot put old signals over new ones.
        worker.rows.update_many(Signals, changes, partial(jobs.confirm, worker.rows, job))
        # All of them, written now or not: an earlier try may have been killed just here.
        worker.tasks.send(IndexPages.messages(wanted, size=_PAGES_A_MESSAGE))
        yield replace(job, cursor=cursor, changed=job.changed + len(rows))
    yield _next(worker.job)


def _set_to(signals: Signals | None) -> Change[Signals]:
    return lambda _: signals


def _score(worker: JobWorker) -> Iterator[Job]:
    yield _next(
        worker.make("scores", queries.SCORES, "url") if worker.listeners.ranks else worker.job
    )


def _order_crawl(worker: JobWorker) -> Iterator[Job]:
    if worker.listeners.ranks and "scores" in worker.job.parts:
        for rows, cursor in worker.batches("scores"):
            worker.listeners.ranks({urls.page_id(row["url"]): row["score"] for row in rows})
            yield replace(worker.job, cursor=cursor)
    yield _next(worker.job)


def _find_unlinked(worker: JobWorker) -> Iterator[Job]:
    wanted = worker.listeners.unlinked
    yield _next(worker.make("unlinked", queries.UNLINKED, "url") if wanted else worker.job)


def _report_unlinked(worker: JobWorker) -> Iterator[Job]:
    if worker.listeners.unlinked and "unlinked" in worker.job.parts:
        for rows, cursor in worker.batches("unlinked"):
            worker.listeners.unlinked([row["url"] for row in rows])
            yield replace(worker.job, cursor=cursor)
    yield _next(worker.job)


def _find_next_event(worker: JobWorker) -> Iterator[Job]:
    job, row = worker.ask(site_queries.NEXT_EVENT)
    yield _next(replace(job, **row))


def _finish(worker: JobWorker) -> Iterator[Job]:
    job, totals = worker.ask(queries.TOTALS)
    left = {"links": job.parts["links"], "published": job.parts["signals"]}
    yield replace(job, step="", parts=left, **totals)


# The names of steps and of tables are stored in the row of a job that is under way.
STEPS: dict[str, Step] = {
    # Only the objects that are noted before the merge may be deleted after it.
    "listing the log": _table("seen", queries.SEEN),
    "finding each page's latest record": _table("pages", queries.PAGES),
    "compacting the log": _table("links", queries.LINKS),
    "deleting the merged log": _prune_log,
    "following redirects": _table("moves", queries.REDIRECTS),
    "building the graph": _table("pairs", queries.PAIRS),
    "weighing links": _table("edges", queries.EDGES),
    "listing pages": _table("ranks", queries.START),
    "PageRank": _round,
    "checking PageRank": _check,
    "counting anchor text": _table("wordings", queries.ANCHOR_TEXTS),
    "gathering anchor text": _table("anchors", queries.ANCHORS),
    "counting clicks": _table("clicks", site_queries.CLICKS),
    "finding menus": _table("menus", site_queries.MENUS),
    "finding excerpts": _table("quotes", site_queries.QUOTES),
    "finding templates": _table("templates", site_queries.TEMPLATES),
    "listing template blocks": _table("template_blocks", site_queries.TEMPLATE_BLOCKS),
    "measuring texts": _table("texts", site_queries.TEXTS),
    "gathering evidence": _table("evidence", site_queries.EVIDENCE, "site"),
    "judging sites": _judged("concluded", "evidence", "site", judging.site),
    "finding namesakes": _table("namesakes", site_queries.NAMESAKES, "name"),
    "grouping duplicates": _judged("grouped", "namesakes", "name", judging.namesakes),
    "finding the next event": _find_next_event,
    "gathering signals": _table("signals", site_queries.SIGNALS),
    "finding changes": _table("changes", queries.CHANGES, "url"),
    "publishing changes": _publish,
    "scoring URLs": _score,
    "ordering the crawl": _order_crawl,
    "finding dead URLs": _find_unlinked,
    "forgetting dead URLs": _report_unlinked,
    "counting": _finish,
}
