"""Takes a WARC file's visits into an installation, as if its own robot had made them."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import BufferedReader

from otsing.admin import intake
from otsing.connections import Connections
from otsing.model import urls
from otsing.model.page import MAX_BYTES, Page
from otsing.storage.pages import DamagedCopy
from otsing.warc import records
from otsing.warc.visits import Revisit, Skip, interpret

_BATCH = 100


@dataclass
class Imported:
    pages: int = 0
    absences: int = 0  # redirects, and pages that were gone
    skipped: Counter[Skip] = field(default_factory=Counter)
    damage: list[records.BadArchive] = field(default_factory=list)  # all before it was taken


def import_file(
    connections: Connections,
    file: BufferedReader,
    outcome: Imported,
    tick: Callable[[], None] = lambda: None,
) -> None:
    """Adds to `outcome` as it goes. A URL's latest visit wins, whatever the order of the files."""
    batch = _Batch(connections, outcome)
    try:
        for record in records.read(file):
            batch.add(interpret(record))
            tick()
    except records.BadArchive as damage:
        outcome.damage.append(damage)
    batch.flush()


class _Batch:
    def __init__(self, connections: Connections, outcome: Imported) -> None:
        self._connections = connections
        self._pages: list[Page] = []
        self._absences: list[intake.Absence] = []
        self._outcome = outcome

    def add(self, visit: Page | intake.Absence | Revisit | Skip | None) -> None:
        match visit:
            case Page():
                self._pages.append(visit)
            case intake.Absence():
                self._absences.append(visit)
            case Revisit():
                self.add(self._restored(visit))
            case Skip():
                self._outcome.skipped[visit] += 1
        waiting = len(self._pages) + len(self._absences)
        if waiting >= _BATCH or sum(len(page.body) for page in self._pages) > MAX_BYTES:
            self.flush()

    def flush(self) -> None:
        # Pages first: where a URL redirects and then answers within one second, the page stays.
        pages = intake.take(self._connections, self._pages)
        absences = intake.take(self._connections, self._absences)
        self._outcome.pages += pages
        self._outcome.absences += absences
        if refused := len(self._pages) + len(self._absences) - pages - absences:
            self._outcome.skipped[Skip.REFUSED] += refused
        self._pages, self._absences = [], []

    def _restored(self, revisit: Revisit) -> Page | Skip:
        copies = [page for page in self._pages if page.url == revisit.original_url]
        with suppress(DamagedCopy):
            copies += filter(
                None, [self._connections.pages.get(urls.page_id(revisit.original_url))]
            )
        for copy in filter(revisit.repeats, copies):
            headers = {**copy.headers, **revisit.page.headers}
            return replace(revisit.page, body=copy.body, headers=headers, cut=copy.cut)
        return Skip.NO_ORIGINAL
