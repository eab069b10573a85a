"""Reads the PDF on standard input, and prints a record of its facts and one for each page."""

import contextlib
import ctypes
from collections.abc import Iterator
from itertools import islice
from time import process_time
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from otsing.model.document import Rejection
from otsing.parse.isolation import Confined, emit
from otsing.parse.limits import MAX_PDF_MEMORY, MAX_PDF_PAGES, MAX_PDF_SECONDS, MAX_TEXT
from otsing.parse.pdf import forms, glyph_order, loose_accents

_METADATA = ("Title", "Subject", "Keywords", "CreationDate", "ModDate")
_GLYPH_SECONDS = 0.75 * MAX_PDF_SECONDS
_MAX_URI_BYTES = 8192
_MAX_STAMP = 100  # characters that a scanner or a registry may have added to a scanned page
_SCANNED_SHARE = 0.7  # of such a page, that its pictures cover
_LEAST_OUTLINES = 100  # paths on a page whose letters were turned into drawings
_MAX_OBJECTS = 2_000  # of a page, that are looked at


def main() -> None:
    with Confined(MAX_PDF_SECONDS, MAX_PDF_MEMORY) as file:
        try:
            _print_document(pypdfium2.PdfDocument(file))
        except pypdfium2.PdfiumError as error:
            locks = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            emit(rejection=Rejection.LOCKED if error.err_code in locks else Rejection.UNREADABLE)


def _print_document(document: Any) -> None:
    with contextlib.suppress(pypdfium2.PdfiumError):
        document.init_forms()
    emit(**{key: document.get_metadata_value(key) for key in _METADATA}, pages=len(document))
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL and len(document) == 1:
        emit(text=forms.xfa_text(document)[:MAX_TEXT], links=[], is_scan=False)
        return
    room = MAX_TEXT
    for number in range(min(len(document), MAX_PDF_PAGES)):
        text, links, is_scan = "", [], False
        # One damaged page does not spoil the others.
        with (
            contextlib.suppress(pypdfium2.PdfiumError),
            contextlib.closing(document[number]) as page,
        ):
            text = _text(page)
            links = list(_links(document, page))
            is_scan = _is_scan(page, text.strip())
            text = "\n\n".join(filter(None, (text, *forms.typed_text(document, page))))
        emit(text=text[:room], links=links, is_scan=is_scan)
        room -= len(text)
        if room <= 0:
            break


def _text(page: Any) -> str:
    text_page = page.get_textpage()
    text = text_page.get_text_range(errors="ignore")
    # Going by glyphs takes many times as long, which must not cost a long book its last pages.
    if glyph_order.is_needed(text) and process_time() < _GLYPH_SECONDS:
        return glyph_order.text_of(page, text_page) or text
    return loose_accents.composed(text, text_page)


def _is_scan(page: Any, text: str) -> bool:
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


def _links(document: Any, page: Any) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    uri = ctypes.create_string_buffer(_MAX_URI_BYTES)
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        size = raw.FPDFAction_GetURIPath(document, raw.FPDFLink_GetAction(link), uri, len(uri))
        if 1 < size <= len(uri):
            yield uri.value.decode(errors="replace")


if __name__ == "__main__":
    main()
