"""The work of the render and OCR functions: each waiting page is stored again, with its text.

The page's S3 event then has it parsed and indexed like any other. Since the result is a part of
the stored page, it is made once for each content, and goes wherever the page goes.
"""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

from otsing.model.clock import Deadline
from otsing.model.document import Need, ParsedDocument
from otsing.model.errors import STORE_FAILURES, OtsingError
from otsing.model.messages import ProcessPages
from otsing.model.page import Page
from otsing.model.settings import ContentSettings
from otsing.parse.registry import parse
from otsing.process import extraction
from otsing.process.extraction import Extraction
from otsing.storage import Queue
from otsing.storage.pages import DamagedPage, PageStore
from otsing.storage.rows import Rows

logger = logging.getLogger(__name__)

_MAX_FAILURE = 400  # characters

Extract = Callable[[Page, ParsedDocument], str]
"""From a page and its document to `Page.extracted`. An OtsingError says that no page can be done
now, as when a program is missing."""


class ExtractionFailed(Exception):
    """The page stays as it is. The message is a part of a sentence, for `otsing why`."""

    def __init__(self, message: str, *, is_lasting: bool) -> None:
        super().__init__(message)
        self.is_lasting = is_lasting


class Interrupted(Exception):
    """The crawl is being stopped, and the page is left for the next."""


@dataclass(frozen=True)
class Extractor:
    rows: Rows
    pages: PageStore
    events: Queue  # the pages queue
    content: ContentSettings
    need: Need
    extract: Extract

    def work(self, deadline: Deadline) -> Counter[str]:
        """Begin pages until the deadline. Returns counts of those `done` and `failed`."""
        counts: Counter[str] = Counter()
        now = deadline.clock.now
        while not deadline.has_passed() and (row := extraction.claim(self.rows, self.need, now())):
            try:
                counts["done"] += self._do(row)
            except (Interrupted, OtsingError, *STORE_FAILURES):
                extraction.give_back(self.rows, row)
                raise
            except Exception as error:
                is_expected = isinstance(error, ExtractionFailed)
                if not is_expected:
                    logger.warning("The %s step failed on page %s: %s", self.need, row.page, error)
                is_lasting = isinstance(error, ExtractionFailed) and error.is_lasting
                failure = str(error)[:_MAX_FAILURE] or type(error).__name__
                extraction.fail(self.rows, row, failure, now(), is_lasting=is_lasting)
                counts["failed"] += 1
            else:
                extraction.finish(self.rows, row)
        return counts

    def _do(self, row: Extraction) -> bool:
        if not (page := self._page(row.page)):
            return False
        if page.extracted is not None:  # an older document has overtaken the newer one
            self.events.send(ProcessPages.messages([row.page]))
            return False
        document = parse(page)
        if extraction.need_of(document, self.content) is not self.need:
            return False
        try:
            with extraction.noting_faults(self.rows, self.need):
                extracted = self.extract(page, document)
        except OSError as error:  # of the program that it runs, and so no failure of a store
            raise ExtractionFailed(str(error), is_lasting=False) from error
        # Should the page change or go between this read and the write, the processor finds that
        # the page and its row disagree, and has it fetched again or deleted.
        if self._page(row.page) != page:
            self.events.send(ProcessPages.messages([row.page]))
            return False
        self.pages.put(replace(page, extracted=extracted))
        return True

    def _page(self, id: str) -> Page | None:
        try:
            return self.pages.get(id)
        except DamagedPage:
            return None
