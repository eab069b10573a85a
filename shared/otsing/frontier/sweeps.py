"""Passes over the hosts' URLs, a stretch a message, after the operator has changed something."""

from dataclasses import replace

from otsing.connections import Connections
from otsing.frontier import freshness, order, robots_record, scope
from otsing.frontier.ledger import Ledger
from otsing.model import host_record
from otsing.model.host_record import HostName
from otsing.model.messages import Backfill, ProcessPages
from otsing.model.settings import Settings
from otsing.model.url_record import Shelf, UrlRecord, lane

_HOSTS_A_MESSAGE = 500
_URLS_A_MESSAGE = 1000


def step(connections: Connections, settings: Settings, sweep: Backfill) -> None:
    if sweep.host is None:
        after = _fan_out(connections, sweep)
    else:
        after = _sweep_urls(connections, settings, sweep, sweep.host)
    if after:
        connections.queues.tasks.send([sweep.continued(after).message()])


def _fan_out(connections: Connections, sweep: Backfill) -> str | None:
    rows = connections.rows
    hosts, after = rows.lane(HostName, HostName.LANE, after=sweep.after, limit=_HOSTS_A_MESSAGE)
    if sweep.urls:
        each = (sweep.model_copy(update={"host": host.name, "after": ""}) for host in hosts)
        connections.queues.tasks.send([chore.message() for chore in each])
    else:
        host_record.wake(rows, [host.name for host in hosts], connections.clock.now())
    return after


def _sweep_urls(
    connections: Connections, settings: Settings, sweep: Backfill, host: str
) -> str | None:
    rows = connections.rows
    if sweep.again_before and not sweep.after:
        robots_record.expire(rows, [host], only_failed=sweep.only_failed)
    records, after = rows.lane(UrlRecord, lane(host), after=sweep.after, limit=_URLS_A_MESSAGE)
    refused = scope.refusals(rows, settings, [record.url for record in records])

    def swept(record: UrlRecord) -> UrlRecord:
        if cause := refused.get(record.url):
            return freshness.parked(record, cause)
        record = freshness.rescheduled(freshness.unparked(record), settings.crawl)
        if record.visited_at < sweep.again_before and (record.failures or not sweep.only_failed):
            record = freshness.hastened(record)
        if sweep.rediscover and (record.refused or record.moved_to):
            # No copy is left to take these links from, so the server is asked again.
            record = replace(freshness.hastened(record), refused="", etag="", last_modified="")
        return record if record.shelf is Shelf.TIMED else order.placed(record, settings.crawl)

    ledger = Ledger(connections)
    ledger.change_many([record for record in records if swept(record) != record], swept)
    ledger.close()
    if sweep.rediscover:
        stored = [record.id for record in records if record.stored and record.url not in refused]
        connections.queues.pages.send(ProcessPages.messages(stored))
    if records:
        host_record.wake(rows, [host], connections.clock.now())
    return after
