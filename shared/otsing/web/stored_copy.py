"""A page's stored document, for the visitors who may have a copy of it."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import TypeVar

from otsing.model import urls
from otsing.model.archiving import as_shown
from otsing.model.document import ParsedDocument
from otsing.model.page import Page
from otsing.model.url_record import UrlRecord
from otsing.storage import documents
from otsing.web import errors
from otsing.web.request import HttpRequest

_LARGE_BYTES = 200_000
# A copy takes up to 25 times its page's size in memory, and malloc keeps much of that for each
# thread that has made one. So those of large pages are made on one thread, one at a time.
_LARGE_PAGES = ThreadPoolExecutor(max_workers=1, thread_name_prefix="large-pages")
_IN_LINE = threading.BoundedSemaphore(24)  # so that half of the server's threads stay free

T = TypeVar("T")


def made(request: HttpRequest, address: str, make: Callable[[ParsedDocument], T]) -> T:
    """What `make` makes of the document.

    Raises the same 404 whatever the reason, so that it reveals no block or private page.
    """
    url = urls.normalise(address.strip()) or urls.normalise(f"http://{address.strip()}")
    _ = request.audiences  # a bad token gets its 401 whether or not there is such a page
    record = request.rows.get(UrlRecord, urls.page_id(url)) if url else None
    if not record or not admits(request, record):
        raise errors.no_copy()
    if record.size > _LARGE_BYTES:
        return _in_turn(lambda: make(_shown(request, record)))
    document = _shown(request, record)
    is_large = len(document.content.main_text) > _LARGE_BYTES  # a small file may be compressed
    return _in_turn(lambda: make(document)) if is_large else make(document)


def _in_turn(work: Callable[[], T]) -> T:
    if not _IN_LINE.acquire(blocking=False):
        raise errors.busy()
    try:
        return _LARGE_PAGES.submit(work).result()
    finally:
        _IN_LINE.release()


def admits(request: HttpRequest, page: UrlRecord | ParsedDocument | Page) -> bool:
    return request.rules.gate.admits(request.audiences, page.url, page.audience, page.drawn_from)


def _shown(request: HttpRequest, record: UrlRecord) -> ParsedDocument:
    stored = _document(request, record)
    # The document may be of an earlier visit than the row, and of another audience.
    if stored and admits(request, stored):
        shown = as_shown(stored, record, request.settings.robot.name)
        if _may_be_copied(shown):
            return shown
    raise errors.no_copy()


def _document(request: HttpRequest, record: UrlRecord) -> ParsedDocument | None:
    if not (record.stored and record.segment):
        return None
    frames = documents.DocumentStore(request.bucket).read(record.segment) or {}
    return documents.decode(frames[record.id]) if record.id in frames else None


def _may_be_copied(document: ParsedDocument) -> bool:
    content = document.content
    has_expired = content.unavailable_after and content.unavailable_after <= datetime.now(UTC)
    has_text = bool(content.main_text or content.other_text)
    return has_text and not (document.rejection or content.noarchive or has_expired)
