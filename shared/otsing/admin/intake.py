"""Takes in visits that were made elsewhere, as from a WARC file, and lists our own redirects."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from otsing.connections import Connections
from otsing.frontier import freshness, scope, seeds
from otsing.frontier.ledger import Ledger
from otsing.frontier.seeds import Seed
from otsing.frontier.visits import Visits
from otsing.model import causes, host_record, urls
from otsing.model.host_record import HostName
from otsing.model.page import Page
from otsing.model.url_record import Shelf, UrlRecord, lane
from otsing.storage import control

IMPORT = "an import"


@dataclass(frozen=True)
class Absence:
    """A visit that gave no page."""

    url: str
    fetched_at: float
    status: int
    moved_to: str | None = None  # a kept URL


def take(connections: Connections, visits: Sequence[Page | Absence]) -> int:
    """Returns how many were taken: not those that are out of scope, blocked or outdated."""
    rows, now = connections.rows, connections.clock.now()
    settings, ledger = control.read(rows).settings, Ledger(connections)
    recorder, taken = Visits(connections, settings, ledger), 0
    _plant_hosts(connections, {urls.host(visit.url): visit.url for visit in visits})
    refused = scope.refusals(rows, settings, [visit.url for visit in visits])
    for visit in visits:
        record = rows.get(UrlRecord, urls.page_id(visit.url)) or UrlRecord(visit.url)
        at = min(visit.fetched_at or now, now)
        if visit.url in refused or at <= record.visited_at:
            continue
        record = ledger.change(record, freshness.unparked)
        if isinstance(visit, Page):
            recorder.fetched(record, replace(visit, fetched_at=at))
        elif visit.moved_to:
            recorder.moved(record, visit.moved_to, at)
        elif visit.status in freshness.GONE_STATUSES:
            recorder.gone(record, causes.of_status(visit.status), at)
        else:
            continue
        ledger.change(record, lambda old: freshness.postponed(old, now, settings.crawl))
        taken += 1
    ledger.close()
    host_record.wake(
        rows, {urls.host(visit.url) for visit in visits if visit.url not in refused}, now
    )
    return taken


def absences(connections: Connections) -> Iterator[Absence]:
    """Every URL whose last visit found a redirect, or that the page is gone."""
    rows = connections.rows
    statuses = {causes.of_status(status): status for status in freshness.GONE_STATUSES}
    for host in rows.walk(HostName, HostName.LANE):
        for record in rows.walk(UrlRecord, lane(host.name), before=Shelf.PARKED):
            if record.moved_to:
                yield Absence(record.url, record.visited_at, 301, record.moved_to)
            elif record.cause in statuses:
                yield Absence(record.url, record.visited_at, statuses[record.cause])


def _plant_hosts(connections: Connections, samples: Mapping[str, str]) -> None:
    """Their hosts join the default scope. A file cannot vouch for a private address, though."""
    known = connections.rows.get_many(host_record.HostRecord, samples.keys())
    strangers = [url for host, url in samples.items() if not (host in known and known[host].seeded)]
    fronts = [Seed(f"{urls.origin(url)}/", named=False, via=IMPORT) for url in strangers]
    seeds.plant(connections.rows, fronts)
