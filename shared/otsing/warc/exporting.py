"""Writes all that an installation has fetched as one WARC file."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

from otsing.frontier import audiences
from otsing.frontier.freshness import GONE_STATUSES
from otsing.model.host_record import HostName
from otsing.model.page import Page
from otsing.model.settings import PUBLIC
from otsing.model.url_record import UrlRecord, UrlState, host_queue, http_cause
from otsing.storage import blocks, control
from otsing.storage.pages import DamagedPage, PageStore
from otsing.storage.rows import Rows
from otsing.warc.intake import Absence
from otsing.warc.writing import WarcWriter

_LISTED = 1000
_AT_ONCE = 16  # pages in memory, and requests to S3


@dataclass
class Exported:
    pages: int = 0
    private: int = 0  # of those
    absences: int = 0  # redirects, and pages that were gone
    damaged: int = 0  # stored pages that could not be read


def export_to(
    writer: WarcWriter,
    rows: Rows,
    store: PageStore,
    outcome: Exported,
    tick: Callable[[], None] = lambda: None,
) -> None:
    """Adds to `outcome` as it goes."""

    def read(id: str) -> Page | DamagedPage | None:
        try:
            return store.get(id)
        except DamagedPage as damage:
            return damage

    ids, settings = _stored_ids(store), control.read(rows).settings
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        while found := list(pool.map(read, islice(ids, _AT_ONCE))):
            outcome.damaged += sum(isinstance(each, DamagedPage) for each in found)
            pages = [each for each in found if isinstance(each, Page)]
            # A block holds at once, though a site's pages take a while to be deleted.
            blocked = blocks.blocked(rows, [page.url for page in pages])
            for page in pages:
                if page.url not in blocked:
                    audience = audiences.of_page(settings, page)
                    writer.page(replace(page, audience=audience))
                    outcome.private += audience != PUBLIC
                    outcome.pages += 1
                tick()
    for absence in _absences(rows):
        writer.absence(absence)
        outcome.absences += 1


def _stored_ids(store: PageStore) -> Iterator[str]:
    after = ""
    while ids := store.ids(after=after, limit=_LISTED):
        yield from ids
        after = ids[-1]


def _absences(rows: Rows) -> Iterator[Absence]:
    """Every URL whose last visit found a redirect, or that the page is gone."""
    statuses = {http_cause(status): status for status in GONE_STATUSES}
    for host in rows.walk(HostName, HostName.PARTITION):
        for record in rows.walk(UrlRecord, host_queue(host.name), before=UrlState.SUSPENDED):
            if record.moved_to:
                yield Absence(record.url, record.visited_at, 301, record.moved_to)
            elif record.cause in statuses and not record.stored:
                yield Absence(record.url, record.visited_at, statuses[record.cause])
