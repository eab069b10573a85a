"""Reads the PDF on standard input, and prints a line of JSON for its facts and for each page.

It runs as a process of its own, so that a PDF which hangs, bloats or crashes PDFium harms nothing.
"""

import contextlib
import ctypes
import json
import resource
import sys
from collections.abc import Iterator
from typing import Any

from otsing.parse.limits import MAX_PDF_MEMORY, MAX_PDF_PAGES, MAX_PDF_SECONDS, MAX_TEXT

STARTED = "started"  # the first line, printed once nothing but the file can make the reader fail
_METADATA = ("Title", "Subject", "CreationDate", "ModDate")
_MAX_URI_BYTES = 8192


def main() -> None:
    import pypdfium2  # type: ignore[import-untyped]  # here, so that only the child loads it

    data = sys.stdin.buffer.read()
    _limit(resource.RLIMIT_CORE, 0, 0)
    # The soft limit sends SIGXCPU, which tells this end from a kill. The hard one sends SIGKILL.
    _limit(resource.RLIMIT_CPU, MAX_PDF_SECONDS, MAX_PDF_SECONDS + 5)
    memory_is_limited = _limit(resource.RLIMIT_AS, MAX_PDF_MEMORY, MAX_PDF_MEMORY)
    print(STARTED, flush=True)
    try:
        _print_document(pypdfium2, data)
    except pypdfium2.PdfiumError:
        pass  # the file is damaged or needs a password, and so has no pages to print
    except MemoryError:
        if not memory_is_limited:
            raise


def _limit(kind: int, soft: int, hard: int) -> bool:
    """Whether the system took the limit. macOS has none on memory, and a sandbox may refuse any."""
    try:
        resource.setrlimit(kind, (soft, hard))
    except (ValueError, OSError):
        return False
    return True


def _print_document(pypdfium2: Any, data: bytes) -> None:
    document = pypdfium2.PdfDocument(data)
    facts = {key: document.get_metadata_value(key) for key in _METADATA}
    print(json.dumps({**facts, "pages": len(document)}), flush=True)
    room = MAX_TEXT
    for number in range(min(len(document), MAX_PDF_PAGES)):
        text, links = "", []
        # One damaged page does not spoil the others.
        with (
            contextlib.suppress(pypdfium2.PdfiumError),
            contextlib.closing(document[number]) as page,
        ):
            text = page.get_textpage().get_text_range(errors="ignore")
            links = list(_links(pypdfium2.raw, document, page))
        print(json.dumps({"text": text[:room], "links": links}), flush=True)
        room -= len(text)
        if room <= 0:
            break


def _links(raw: Any, document: Any, page: Any) -> Iterator[str]:
    position, link = ctypes.c_int(0), raw.FPDF_LINK()
    uri = ctypes.create_string_buffer(_MAX_URI_BYTES)
    while raw.FPDFLink_Enumerate(page, ctypes.byref(position), ctypes.byref(link)):
        size = raw.FPDFAction_GetURIPath(document, raw.FPDFLink_GetAction(link), uri, len(uri))
        if 1 < size <= len(uri):
            yield uri.value.decode(errors="replace")


if __name__ == "__main__":
    main()
