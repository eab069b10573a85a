"""Which pages wait for a browser or for OCR."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256

from otsing.model.clock import DAY
from otsing.model.document import Need, ParsedDocument
from otsing.model.gate import Blocks
from otsing.model.messages import Backfill
from otsing.model.patterns import matches_any
from otsing.model.row import Row
from otsing.model.settings import ContentSettings, Settings
from otsing.storage import Queue, blocks
from otsing.storage.jobs import JobQueue
from otsing.storage.rows import Rows


@dataclass(frozen=True)
class ExtractionSettings(Row):
    """The settings that the stored pages were last listed under."""

    kind = "extraction settings"
    ID = "main"

    digest: str


def wanted(content: ContentSettings) -> set[Need]:
    """The steps that are turned on."""
    renders = content.render == "auto" or bool(content.render_always)
    return {need for need, is_on in ((Need.OCR, content.ocr), (Need.RENDER, renders)) if is_on}


def need_of(document: ParsedDocument, content: ContentSettings) -> Need | None:
    """The step that a kept page waits for under these settings."""
    if document.extracted:
        is_due = has_unknown_sources(document) and Need.RENDER in wanted(content)
        return Need.RENDER if is_due else None
    if Need.OCR in document.needs:
        return Need.OCR if content.ocr else None
    is_named = matches_any(content.render_always, document.url)
    is_shell = Need.RENDER in document.needs and content.render == "auto"
    return Need.RENDER if is_shell or (is_named and document.content.filetype == "html") else None


def has_unknown_sources(document: ParsedDocument) -> bool:
    """Whether it was rendered before `Page.drawn_from` was recorded, and so must be again."""
    return document.extracted and document.content.filetype == "html" and not document.drawn_from


def update(
    rows: Rows, settings: Settings, documents: Mapping[str, ParsedDocument | None], now: float
) -> None:
    """List those of these pages that wait, and unlist the others. None is a page that is gone.

    What scripts read can change behind an unchanged shell, so a drawing is repeated as often as a
    page is revisited.
    """
    content = settings.content
    kept = {id: document for id, document in documents.items() if document}
    for need in wanted(content):
        jobs, rules = JobQueue(rows, need), _digest(settings)
        drawn: dict[str, str] = {}
        if need is Need.RENDER:
            rules += digest_of_blocks(blocks.in_force(rows))  # a block may be why a page failed
            drawn = {id: x.digest for id, x in kept.items() if x.extracted and x.drawn_from}
            jobs.update(drawn, repeat_at=now + settings.crawl.refresh_days * DAY)
        bases = {
            id: f"{document.digest} {rules} {document.audience}"
            for id, document in kept.items()
            if need_of(document, content) is need
        }
        jobs.update({id: bases.get(id) for id in documents.keys() - drawn.keys()})


def start_backfill(rows: Rows, tasks: Queue, settings: Settings) -> None:
    """After a change of the settings, have `update` see every stored page again."""
    old = rows.get(ExtractionSettings, ExtractionSettings.ID)
    digest = _digest(settings) if wanted(settings.content) else ""
    if digest != (old.digest if old else ""):
        if digest:
            tasks.send([Backfill(reindex=True).message()])
        rows.put(ExtractionSettings.ID, ExtractionSettings(digest))


@lru_cache(maxsize=1)
def digest_of_blocks(blocked: Blocks) -> str:
    parts = [sorted(each) for each in (blocked.sites, blocked.pages, blocked.prefixes)]
    return sha256(repr(parts).encode()).hexdigest()[:8]


def _digest(settings: Settings) -> str:
    """Of all that decides which pages wait, and what a page may ask for."""
    parts = (settings.content, settings.scope, settings.connect_to, settings.logins)
    return sha256(repr((*parts, settings.robot.name)).encode()).hexdigest()[:8]
