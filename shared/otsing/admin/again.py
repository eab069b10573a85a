"""`crawl --again`: makes known URLs due now."""

from collections.abc import Collection

from otsing.frontier import freshness, moves, robots_record
from otsing.model import host_record, urls
from otsing.model.messages import Sweep
from otsing.model.url_record import UrlRecord
from otsing.services import Services


def everything(services: Services) -> None:
    services.queues.chores.send([Sweep(again_before=services.clock.now()).message()])


def hosts(services: Services, names: Collection[str]) -> None:
    now = services.clock.now()
    services.queues.chores.send([Sweep(host=name, again_before=now).message() for name in names])


def pages(services: Services, wanted: Collection[str]) -> None:
    """These pages, and those that they redirect to."""
    rows = services.rows
    every = {*wanted, *moves.destinations(rows, wanted).values()}
    robots_record.expire(rows, {urls.host(url) for url in every})
    changes = {urls.page_id(url): lambda old: old and freshness.hastened(old) for url in every}
    known = filter(None, rows.change_many(UrlRecord, changes).values())
    host_record.wake(rows, {record.host for record in known}, services.clock.now())
