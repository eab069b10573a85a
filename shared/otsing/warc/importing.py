"""Takes a WARC file's visits into an installation, as if its own robot had made them."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import BufferedReader

from otsing.model import urls
from otsing.model.page import MAX_BYTES, Page
from otsing.model.settings import PUBLIC
from otsing.storage.pages import DamagedPage
from otsing.warc import records
from otsing.warc.intake import Absence, Intake
from otsing.warc.visits import BlockList, Revisit, Skip, interpret

_BATCH = 100


@dataclass
class Imported:
    pages: int = 0
    absences: int = 0  # redirects, and pages that were gone
    blocks: list[str] = field(default_factory=list)  # the targets that the files name
    skipped: Counter[Skip] = field(default_factory=Counter)
    damage: list[records.BadArchive] = field(default_factory=list)  # all before it was taken


def import_file(
    intake: Intake,
    file: BufferedReader,
    outcome: Imported,
    tick: Callable[[], None] = lambda: None,
) -> None:
    """Adds to `outcome` as it goes. A URL's latest visit wins, whatever the order of the files."""
    batch = _PendingVisits(intake, outcome)
    try:
        for record in records.read(file):
            batch.add(interpret(record))
            tick()
    except records.BadArchive as damage:
        outcome.damage.append(damage)
    batch.flush()


class _PendingVisits:
    def __init__(self, intake: Intake, outcome: Imported) -> None:
        self._intake = intake
        self._pages: list[Page] = []
        self._absences: list[Absence] = []
        self._outcome = outcome

    def add(self, visit: Page | Absence | Revisit | BlockList | Skip | None) -> None:
        match visit:
            case Page():
                self._pages.append(visit)
            case Absence():
                self._absences.append(visit)
            case Revisit():
                self.add(self._restored(visit))
            case BlockList():
                self._outcome.blocks += visit.targets
            case Skip():
                self._outcome.skipped[visit] += 1
        waiting = len(self._pages) + len(self._absences)
        if waiting >= _BATCH or sum(len(page.body) for page in self._pages) > MAX_BYTES:
            self.flush()

    def flush(self) -> None:
        # Pages first: where a URL redirects and then answers within one second, the page stays.
        pages = self._intake.take(self._pages)
        absences = self._intake.take(self._absences)
        self._outcome.pages += pages
        self._outcome.absences += absences
        if refused := len(self._pages) + len(self._absences) - pages - absences:
            self._outcome.skipped[Skip.REFUSED] += refused
        self._pages, self._absences = [], []

    def _restored(self, revisit: Revisit) -> Page | Skip:
        originals = [page for page in self._pages if page.url == revisit.original_url]
        with suppress(DamagedPage):
            originals += filter(None, [self._intake.pages.get(urls.page_id(revisit.original_url))])
        for original in filter(revisit.repeats, originals):
            headers = {**original.headers, **revisit.page.headers}
            page = replace(revisit.page, body=original.body, headers=headers, cut=original.cut)
            return replace(page, audience=original.audience) if page.audience == PUBLIC else page
        return Skip.NO_ORIGINAL
