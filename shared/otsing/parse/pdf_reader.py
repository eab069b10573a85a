"""Reads the PDF on standard input, and prints a record of its facts and one for each page."""

import contextlib
import ctypes
from collections.abc import Iterator
from itertools import islice
from typing import Any

from otsing.model.document import Rejection
from otsing.parse.isolation import Confined, emit
from otsing.parse.limits import MAX_PDF_MEMORY, MAX_PDF_PAGES, MAX_PDF_SECONDS, MAX_TEXT

_METADATA = ("Title", "Subject", "Keywords", "CreationDate", "ModDate")
_MAX_URI_BYTES = 8192
_MAX_STAMP = 100  # characters that a scanner or a registry may have added to a scanned page
_SCANNED_SHARE = 0.7  # of such a page, that its pictures cover
_LEAST_OUTLINES = 100  # paths on a page whose letters were turned into drawings
_MAX_OBJECTS = 2_000  # of a page, that are looked at


def main() -> None:
    import pypdfium2  # type: ignore[import-untyped]  # here, so that only the child loads it

    with Confined(MAX_PDF_SECONDS, MAX_PDF_MEMORY) as file:
        try:
            _print_document(pypdfium2, file)
        except pypdfium2.PdfiumError as error:
            locks = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
            emit(rejection=Rejection.LOCKED if error.err_code in locks else Rejection.UNREADABLE)


def _print_document(pypdfium2: Any, data: bytes) -> None:
    document = pypdfium2.PdfDocument(data)
    emit(**{key: document.get_metadata_value(key) for key in _METADATA}, pages=len(document))
    room = MAX_TEXT
    for number in range(min(len(document), MAX_PDF_PAGES)):
        text, links, is_scan = "", [], False
        # One damaged page does not spoil the others.
        with (
            contextlib.suppress(pypdfium2.PdfiumError),
            contextlib.closing(document[number]) as page,
        ):
            text = page.get_textpage().get_text_range(errors="ignore")
            links = list(_links(pypdfium2.raw, document, page))
            is_scan = _is_scan(pypdfium2.raw, page, text.strip())
        emit(text=text[:room], links=links, is_scan=is_scan)
        room -= len(text)
        if room <= 0:
            break


def _is_scan(raw: Any, page: Any, text: str) -> bool:
    """Whether the page may show words that are not in its text. A blank page does not."""
    if len(text) > _MAX_STAMP:
        return False
    drawn = list(islice(page.get_objects(), _MAX_OBJECTS))
    pictures = [each.get_bounds() for each in drawn if each.type == raw.FPDF_PAGEOBJ_IMAGE]
    if not text:
        return bool(pictures) or len(drawn) >= _LEAST_OUTLINES
    width, height = page.get_size()
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return bool(covered > _SCANNED_SHARE * width * height)


def _links(raw: Any, document: Any, page: Any) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    uri = ctypes.create_string_buffer(_MAX_URI_BYTES)
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        size = raw.FPDFAction_GetURIPath(document, raw.FPDFLink_GetAction(link), uri, len(uri))
        if 1 < size <= len(uri):
            yield uri.value.decode(errors="replace")


if __name__ == "__main__":
    main()
