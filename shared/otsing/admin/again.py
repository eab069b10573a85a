"""`crawl --again`: makes known URLs due now."""

from collections.abc import Collection

from otsing.connections import Connections
from otsing.frontier import freshness, moves, robots_record
from otsing.model import host_record, urls
from otsing.model.messages import Backfill
from otsing.model.url_record import UrlRecord


def everything(connections: Connections) -> None:
    connections.queues.tasks.send([Backfill(again_before=connections.clock.now()).message()])


def hosts(connections: Connections, names: Collection[str]) -> None:
    now = connections.clock.now()
    connections.queues.tasks.send(
        [Backfill(host=name, again_before=now).message() for name in names]
    )


def pages(connections: Connections, wanted: Collection[str]) -> None:
    """These pages, and those that they redirect to."""
    rows = connections.rows
    every = {*wanted, *moves.destinations(rows, wanted).values()}
    robots_record.expire(rows, {urls.host(url) for url in every})
    changes = {urls.page_id(url): lambda old: old and freshness.hastened(old) for url in every}
    known = filter(None, rows.change_many(UrlRecord, changes).values())
    host_record.wake(rows, {record.host for record in known}, connections.clock.now())
