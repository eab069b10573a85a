"""The list of the pages that wait for a browser or for OCR.

It is in the table's index, not a queue: Lambda polls a queue at a cost even while it is empty, and
a stack that has neither turned on must pay nothing.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256

from otsing.frontier import scope
from otsing.model.clock import DAY
from otsing.model.document import Need, ParsedDocument
from otsing.model.errors import OtsingError
from otsing.model.messages import Backfill
from otsing.model.row import IndexKey, Row, sortable_time
from otsing.model.settings import ContentSettings, Settings
from otsing.storage import Queue
from otsing.storage.control import Control
from otsing.storage.rows import Rows

CLAIM_SECONDS = 960  # longer than either function may run
_QUICK_ATTEMPTS = 3
_FIRST_PAUSE = 600
_LONGEST_PAUSE = 30 * DAY
_MAX_UNANSWERED = 3
_CANDIDATES = 20  # read at a time, since other functions claim from the same head


@dataclass(frozen=True)
class Extraction(Row):
    """A page whose `Page.extracted` is still to be made. The row's id is the page's."""

    kind = "extraction"

    page: str
    need: Need
    basis: str  # a digest of the page and the settings; when it changes, the row starts afresh
    due_at: float = 0
    attempts: int = 0
    is_claimed: bool = False  # a function is at work on it, unless that was killed
    failure: str = ""  # of the last attempt, as a part of a sentence
    is_lasting: bool = False  # that failure lies in the page or the settings, not in the moment

    def index_key(self) -> IndexKey:
        return IndexKey(_partition(self.need), f"{sortable_time(self.due_at)} {self.page}")

    def counters(self) -> Mapping[str, int]:
        return {counter(self.need, failed=bool(self.failure)): 1}


@dataclass(frozen=True)
class ExtractionSettings(Row):
    """The settings that the stored pages were last listed under."""

    kind = "extraction settings"
    ID = "main"

    digest: str


@dataclass(frozen=True)
class StepState(Row):
    """How the function for one `Need`, which is the row's id, is doing."""

    kind = "extraction step"

    fault: str = ""  # why it can do no page, as when its program is missing
    invoked_at: float = 0  # by a stack's dispatcher
    unanswered: int = 0  # such invocations since it last answered


def counter(need: Need, *, failed: bool) -> str:
    """Its name in the table's totals."""
    return f"{need}:{'failed' if failed else 'waiting'}"


def wanted(content: ContentSettings) -> set[Need]:
    """The steps that are turned on."""
    renders = content.render == "auto" or bool(content.render_always)
    return {need for need, is_on in ((Need.OCR, content.ocr), (Need.RENDER, renders)) if is_on}


def runnable(state: Control, now: float) -> set[Need]:
    """Those that may run now. A browser makes requests, and so rests when the crawl does."""
    return wanted(state.settings.content) - ({Need.RENDER} if state.pause(now) else set())


def need_of(document: ParsedDocument, content: ContentSettings) -> Need | None:
    """The step that a kept page waits for under these settings."""
    if document.extracted:
        return None
    if Need.OCR in document.needs:
        return Need.OCR if content.ocr else None
    is_named = scope.matches_any(content.render_always, document.url)
    is_shell = Need.RENDER in document.needs and content.render == "auto"
    return Need.RENDER if is_shell or (is_named and document.content.filetype == "html") else None


def meanwhile(new: ParsedDocument, old: ParsedDocument, content: ContentSettings) -> ParsedDocument:
    """A shell that has changed keeps the text that it last had, until it is rendered again.

    Otherwise each deploy of an application, and each failure of the browser, would empty its pages.
    """
    waits = Need.RENDER in new.needs and need_of(new, content) and not new.rejection
    if not (waits and old.extracted and old.audience == new.audience):
        return new
    links = tuple(dict.fromkeys((*old.links, *new.links)))
    return replace(
        new, content=old.content, links=links, directives=new.directives | old.directives
    )


def update(rows: Rows, settings: Settings, documents: Mapping[str, ParsedDocument | None]) -> None:
    """List those of these pages that wait, and unlist the others. None is a page that is gone."""
    if not wanted(settings.content):
        return
    digest = _digest(settings)

    def listed(
        id: str, document: ParsedDocument | None, old: Extraction | None
    ) -> Extraction | None:
        if not (document and (need := need_of(document, settings.content))):
            return None
        basis = f"{document.digest} {digest} {document.audience}"
        return old if old and old.basis == basis else Extraction(id, need, basis)

    rows.change_many(Extraction, {id: partial(listed, id, each) for id, each in documents.items()})


def start_backfill(rows: Rows, tasks: Queue, settings: Settings) -> None:
    """After a change of the settings, have `update` see every stored page again."""
    old = rows.get(ExtractionSettings, ExtractionSettings.ID)
    digest = _digest(settings) if wanted(settings.content) else ""
    if digest != (old.digest if old else ""):
        if digest:
            tasks.send([Backfill(reindex=True).message()])
        rows.put(ExtractionSettings.ID, ExtractionSettings(digest))


def count_due(rows: Rows, need: Need, now: float, *, up_to: int) -> int:
    return len(rows.table.query(_partition(need), before=sortable_time(now) + "~", limit=up_to))


def is_busy(rows: Rows, need: Need, now: float) -> bool:
    """Whether a crawl should wait: a page is due or under way, and the function works."""
    step = rows.get(StepState, need) or StepState()
    if step.fault or step.unanswered > _MAX_UNANSWERED:
        return False
    before = sortable_time(now + CLAIM_SECONDS) + "~"
    soon = rows.walk(Extraction, _partition(need), before=before)
    return any(row.is_claimed or row.due_at <= now for row in soon)


@contextmanager
def noting_faults(rows: Rows, need: Need) -> Iterator[None]:
    """Keep the message of an OtsingError for `status`, until a block ends without one."""

    def note(fault: str) -> None:
        rows.change(StepState, need, lambda x: StepState(fault, x.invoked_at if x else 0))

    try:
        yield
    except OtsingError as error:
        note(str(error))
        raise
    note("")


def claim(rows: Rows, need: Need, now: float) -> Extraction | None:
    """The next row that is due. Should its claimant be killed, it falls due again by itself."""

    def claimed(old: Extraction | None) -> Extraction | None:
        if not old or old.need is not need or old.due_at > now:  # the index lags behind the rows
            return old
        attempts = old.attempts + 1
        due_at = now + max(CLAIM_SECONDS, _pause(attempts))
        return replace(old, attempts=attempts, due_at=due_at, is_claimed=True, is_lasting=False)

    before = sortable_time(now) + "~"
    for row in rows.query(Extraction, _partition(need), before=before, limit=_CANDIDATES)[0]:
        old, new = rows.update_many(Extraction, {row.page: claimed})[row.page]
        if new != old:
            return new
    return None


def finish(rows: Rows, claimed: Extraction) -> None:
    _settle(rows, claimed, None)


def give_back(rows: Rows, claimed: Extraction) -> None:
    """For an attempt that never got as far as the page."""
    _settle(rows, claimed, replace(claimed, attempts=claimed.attempts - 1, due_at=0))


def fail(rows: Rows, claimed: Extraction, failure: str, now: float, *, is_lasting: bool) -> None:
    due_at = now + (_LONGEST_PAUSE if is_lasting else _pause(claimed.attempts))
    _settle(rows, claimed, replace(claimed, due_at=due_at, failure=failure, is_lasting=is_lasting))


def hasten(rows: Rows, now: float) -> None:
    """Make due all that was claimed or may succeed now. Only if no function is at work."""
    for need in Need:
        later = rows.walk(Extraction, _partition(need), after=sortable_time(now))
        ids = [row.page for row in later if not row.is_lasting]
        rows.change_many(Extraction, dict.fromkeys(ids, lambda x: x and replace(x, due_at=0)))


def _settle(rows: Rows, claimed: Extraction, result: Extraction | None) -> None:
    """A row that has been listed afresh since the claim stays as it is."""
    new = result and replace(result, is_claimed=False)
    rows.change(Extraction, claimed.page, lambda old: new if old == claimed else old)


def _pause(attempts: int) -> float:
    if attempts < _QUICK_ATTEMPTS:
        return 0
    return min(_FIRST_PAUSE * 3.0 ** min(attempts - _QUICK_ATTEMPTS, 20), _LONGEST_PAUSE)


def _partition(need: Need) -> str:
    return f"extraction:{need}"


def _digest(settings: Settings) -> str:
    """Of all that decides which pages wait, and what a page may ask for."""
    parts = (settings.content, settings.scope, settings.connect_to, settings.logins)
    return sha256(repr((*parts, settings.robot.name)).encode()).hexdigest()[:8]
