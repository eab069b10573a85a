"""Writes all that an installation has fetched as one WARC file."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice

from otsing.frontier.freshness import GONE_STATUSES
from otsing.model.chunking import chunks
from otsing.model.gate import Gate
from otsing.model.host_record import HostName
from otsing.model.page import Page
from otsing.model.record import Record
from otsing.model.settings import PUBLIC
from otsing.model.url_record import UrlRecord, UrlState, host_queue, http_cause
from otsing.storage import blocks, control
from otsing.storage.pages import DamagedPage, PageStore
from otsing.storage.rows import Rows
from otsing.warc.intake import Absence
from otsing.warc.writing import WarcWriter

_LISTED = 1000
_BLOCKS_A_RECORD = 1000
_AT_ONCE = 16  # pages in memory, and requests to S3


@dataclass
class Exported:
    pages: int = 0
    private: int = 0  # of those
    withheld: int = 0  # private pages that were left out
    blocks: int = 0
    records: int = 0  # left out, since they were never fetched
    absences: int = 0  # redirects, and pages that were gone
    damaged: int = 0  # stored pages that could not be read


def export_to(
    writer: WarcWriter,
    rows: Rows,
    store: PageStore,
    outcome: Exported,
    tick: Callable[[], None] = lambda: None,
    *,
    private: bool = False,
) -> None:
    """Adds to `outcome` as it goes. With `private`, also what strangers must not learn of."""
    settings = control.read(rows).settings
    outcome.records = rows.table.totals().get(Record.PARTITION, 0)
    if private:
        for some in chunks(blocks.targets(rows), _BLOCKS_A_RECORD):
            writer.blocks(some)
            outcome.blocks += len(some)
    for pages in _pages(store, outcome):
        gate = blocks.gate(rows, settings)
        for page in pages:
            audience = _audience(gate, page.url, page.audience)
            if audience == PUBLIC or (audience and private):
                writer.page(replace(page, audience=audience))
                outcome.private += audience != PUBLIC
                outcome.pages += 1
            elif audience:
                outcome.withheld += 1
        tick()
    gate = blocks.gate(rows, settings)
    for absence in _absences(rows):
        audience = _audience(gate, absence.url, absence.audience)
        if audience == PUBLIC or (audience and private):
            writer.absence(replace(absence, audience=audience))
            outcome.absences += 1


def _pages(store: PageStore, outcome: Exported) -> Iterator[list[Page]]:
    """A few at a time. Those that are damaged are only counted."""

    def read(id: str) -> Page | DamagedPage | None:
        try:
            return store.get(id)
        except DamagedPage as damage:
            return damage

    ids = _stored_ids(store)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        while found := list(pool.map(read, islice(ids, _AT_ONCE))):
            outcome.damaged += sum(isinstance(each, DamagedPage) for each in found)
            yield [each for each in found if isinstance(each, Page)]


def _audience(gate: Gate, url: str, stored: str) -> str | None:
    """None if it is blocked. What a browser drew is not written, so its sources do not count."""
    return None if gate.blocks.covers(url) else gate.audience(url, stored) or stored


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
            url, at, audience = record.url, record.visited_at, record.referral.audience
            if record.moved_to:
                yield Absence(url, at, 301, record.moved_to, audience)
            elif record.cause in statuses and not record.stored:
                yield Absence(url, at, statuses[record.cause], None, audience)
