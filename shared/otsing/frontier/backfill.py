"""Applies changed settings, blocks or a new parser to the URLs that are known already."""

from dataclasses import replace

from otsing.frontier import (
    audiences,
    freshness,
    hosts,
    order,
    polling,
    referrals,
    robots,
    scope,
    seeds,
)
from otsing.frontier.records import RecordWriter
from otsing.model.chunking import chunks
from otsing.model.host_record import HostName
from otsing.model.messages import Backfill, FollowLinks, IndexPages, Message, ProcessPages
from otsing.model.settings import PUBLIC, Settings
from otsing.model.url_record import UrlRecord, UrlState, host_queue
from otsing.storage import Queues
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows

_HOSTS_A_MESSAGE = 500
_URLS_A_MESSAGE = 1000
_PAGES_TO_FOLLOW = 250  # in one message


def step(
    rows: Rows, pages: PageStore, queues: Queues, settings: Settings, task: Backfill, now: float
) -> None:
    """Do one message's part, and send another message for the rest."""
    if task.host is None:
        listed, after = rows.query(
            HostName, HostName.PARTITION, after=task.after, limit=_HOSTS_A_MESSAGE
        )
        names = [host.name for host in listed]
        if task.urls:
            each = (task.model_copy(update={"host": name, "after": ""}) for name in names)
            queues.tasks.send([for_host.message() for for_host in each])
        else:
            hosts.wake(rows, names, now)
    else:
        if not task.after:
            hosts.rewind(rows, task.host, now)
        if task.again_before and not task.after:
            robots.expire(rows, [task.host], only_failed=task.only_failed)
        records, after = rows.query(
            UrlRecord, host_queue(task.host), after=task.after, limit=_URLS_A_MESSAGE
        )
        inside = _update(rows, pages, settings, task, records, now)
        queues.pages.send(ProcessPages.messages(x.id for x in inside if _needs_processing(task, x)))
        polling.note_known(rows, inside, now)
        if task.follow or task.rediscover:
            queues.tasks.send(_following(task, [x.id for x in inside if x.stored or x.moved_to]))
        if task.reindex:
            queues.tasks.send(IndexPages.messages(record.id for record in records if record.stored))
    if after:
        queues.tasks.send([task.continued(after).message()])


def _update(
    rows: Rows,
    pages: PageStore,
    settings: Settings,
    task: Backfill,
    records: list[UrlRecord],
    now: float,
) -> list[UrlRecord]:
    """Returns the rows of the URLs that are in the scope, as they are now."""
    guesses = seeds.guesses(rows, records)
    refused = scope.refusals(rows, settings, [record.url for record in records])

    def rule(record: UrlRecord) -> UrlRecord:
        record = freshness.rewound(record, now)
        if cause := refused.get(record.url):
            return freshness.suspended(record, cause)
        record = freshness.rescheduled(freshness.resumed(record), settings.crawl)
        if record.id in guesses:
            record = replace(record, guessed=True)
        record = freshness.under_new_parser(record)
        if record.visited_at < task.again_before and (record.failures or not task.only_failed):
            record = freshness.due_now(record)
        if task.withdrawn and record.is_withdrawn:
            record = freshness.due_now(record)
        if task.again_before and _awaits_login(settings, record):
            record = freshness.due_now(record)
        if record.rejected_digest and (task.follow or task.rediscover):
            # Its links are stored nowhere, so its next visit must download it whole.
            record = freshness.rejection_forgotten(record)
            record = freshness.due_now(record) if task.rediscover else record
        if task.refer and _is_private(settings, record):
            record = referrals.to_pass_on(record)
        if record.state is UrlState.SCHEDULED:
            return record
        return order.prioritised(record, settings.crawl)

    writer = RecordWriter(rows, pages)
    updates = writer.apply_each((record, rule) for record in records if rule(record) != record)
    writer.close(now, waking={record.host for record in records})
    current = {x.id: x for x in records} | {new.id: new for _, new in updates if new}
    return [record for record in current.values() if record.url not in refused]


def _needs_processing(task: Backfill, record: UrlRecord) -> bool:
    if (task.relog and record.visited_at) or (task.refer and record.referral_pending):
        return True
    # A page that a rebuild has parsed already has not had its links followed, so none is left out.
    return record.stored and task.reparse


def _following(task: Backfill, ids: list[str]) -> list[Message]:
    parts = chunks(ids, _PAGES_TO_FOLLOW)
    return [FollowLinks(pages=tuple(part), hosts=task.linked_hosts).message() for part in parts]


def _is_private(settings: Settings, record: UrlRecord) -> bool:
    return audiences.own(settings, record) != PUBLIC


def _awaits_login(settings: Settings, record: UrlRecord) -> bool:
    """Whether it was last visited without the login that covers it now."""
    if not settings.login_for(record.url):
        return bool(record.failed_login)
    return not record.failed_login and not audiences.is_current(settings, record)
