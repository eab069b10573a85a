"""Writes all that an installation has fetched as one WARC file."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

from otsing.admin import intake
from otsing.connections import Connections
from otsing.model.page import Page
from otsing.storage import blocks
from otsing.storage.pages import DamagedCopy
from otsing.warc.writing import Writer

_LISTED = 1000
_AT_ONCE = 16  # copies in memory, and requests to S3


@dataclass
class Exported:
    pages: int = 0
    absences: int = 0  # redirects, and pages that were gone
    damaged: int = 0  # stored copies that could not be read


def export_to(
    writer: Writer,
    connections: Connections,
    outcome: Exported,
    tick: Callable[[], None] = lambda: None,
) -> None:
    """Adds to `outcome` as it goes."""

    def read(id: str) -> Page | DamagedCopy | None:
        try:
            return connections.pages.get(id)
        except DamagedCopy as damage:
            return damage

    ids = _stored_ids(connections)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        while copies := list(pool.map(read, islice(ids, _AT_ONCE))):
            outcome.damaged += sum(isinstance(copy, DamagedCopy) for copy in copies)
            pages = [copy for copy in copies if isinstance(copy, Page)]
            # A block holds at once, though its copies take a while to be swept away.
            blocked = blocks.blocked(connections.rows, [page.url for page in pages])
            for page in pages:
                if page.url not in blocked:
                    writer.page(page)
                    outcome.pages += 1
                tick()
    for absence in intake.absences(connections):
        writer.absence(absence)
        outcome.absences += 1


def _stored_ids(connections: Connections) -> Iterator[str]:
    after = ""
    while ids := connections.pages.ids(after=after, limit=_LISTED):
        yield from ids
        after = ids[-1]
