"""Reads the scanned pages of a PDF with Tesseract."""

import subprocess
import time

from otsing.extras import Say, to_stderr
from otsing.model.document import Truncation
from otsing.model.page import Page
from otsing.model.settings import ContentSettings
from otsing.ocr import drawing, tesseract
from otsing.parse import isolation, scans
from otsing.parse.limits import MAX_PDF_SECONDS
from otsing.parse.pdf.format import scanned_pages

MAX_SECONDS = 480  # for a file; no page is begun after that
MAX_PAGE_SECONDS = 90


def prepare(settings: ContentSettings, say: Say = to_stderr) -> None:
    """Installs Tesseract if need be. Raises an `OtsingError` that names what is missing."""
    tesseract.ensure(settings.ocr_languages, say)


def read(page: Page, settings: ContentSettings, seconds: float = MAX_SECONDS) -> str:
    """The value for `Page.extracted`. Any exception is our fault, and not the file's."""
    deadline = time.monotonic() + seconds
    engine = tesseract.ensure(settings.ocr_languages, to_stderr)
    numbers = scanned_pages(page)
    wanted, texts = numbers[: settings.ocr_max_pages], {}
    for number in wanted:
        if time.monotonic() >= deadline:
            break
        if (text := _read_page(engine, page.body, number)) is not None:
            texts[number] = text
    truncations = (Truncation.OCR_PAGES,) * (len(wanted) < len(numbers))
    truncations += (Truncation.OCR_EFFORT,) * (len(texts) < len(wanted))
    return scans.encode(scans.Recognised(texts, truncations))


def _read_page(engine: tesseract.Tesseract, file: bytes, number: int) -> str | None:
    """None if the page cannot be drawn or read within the limits."""
    command = (*isolation.command(drawing.__name__), str(number))
    picture = isolation.run(command, file, MAX_PDF_SECONDS)
    if picture.hit_a_limit or not picture.data:
        return None
    try:
        return engine.read(picture.data, MAX_PAGE_SECONDS)
    except subprocess.TimeoutExpired:
        return None
