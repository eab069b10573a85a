"""The log and the tables are derived data: what is damaged, lost or outdated is made again.

The index function writes the log anew from the stored documents, and fetches nothing. Until the
job after that, a page that is not yet in the log keeps the signals that it has.
"""

import logging
from contextlib import suppress

from otsing.linkgraph import job as jobs
from otsing.linkgraph import log, tables
from otsing.linkgraph.job import Job
from otsing.model.errors import NewerFormat
from otsing.model.messages import Backfill
from otsing.storage import Bucket, Queue
from otsing.storage.rows import Rows

logger = logging.getLogger(__name__)


def check(rows: Rows, bucket: Bucket, tasks: Queue) -> None:
    """Begin anew if an earlier release wrote the log or the tables, or if a table is gone."""
    job = jobs.read(rows)
    formats = {key: log.format_of(key) for key in tables.files(bucket, tables.LOG)}
    if (newest := max(formats.values(), default=0)) > log.FORMAT:
        raise NewerFormat("The link log", newest)
    if outdated := [key for key, found in formats.items() if found < log.FORMAT]:
        job = restart(rows, bucket, tasks, job, tables.Damaged(tables.LOG, outdated))
    if job.parts and job.format < jobs.FORMAT:
        restart(rows, bucket, tasks, job, tables.Damaged(job.parts.get("links", ""), []))
    elif job.pages and (links := job.parts.get("links")) and not tables.files(bucket, links):
        restart(rows, bucket, tasks, job, tables.Damaged(links, []))


def restart(rows: Rows, bucket: Bucket, tasks: Queue, job: Job, damage: tables.Damaged) -> Job:
    """Give up any job under way, and ask for one that does without what is damaged.

    That job also compares its result with the rows, since this one may have changed some.
    """
    links = job.parts.get("links") if job.format == jobs.FORMAT else None
    if links == damage.table:
        links = None
    with suppress(jobs.Overtaken):
        jobs.confirm(rows, job)
        logger.warning("Site analysis begins anew: %s", damage)
        if damage.table == tables.LOG or not links:
            tasks.send([Backfill(relog=True).message()])
        if damage.table == tables.LOG:
            tables.delete(bucket, damage.keys)
        parts = {"links": links} if links else {}
        pages = job.pages if links else 0
        jobs.advance(rows, Job(jobs.FORMAT, job.revision, parts=parts, pages=pages))
        jobs.ask(rows)
    return jobs.read(rows)
