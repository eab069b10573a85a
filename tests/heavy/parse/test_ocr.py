"""OCR with the real Tesseract."""

from dataclasses import replace

import pytest

from otsing import extras, ocr
from otsing.model.document import Truncation
from otsing.model.errors import OtsingError
from otsing.model.settings import ContentSettings
from otsing.parse.registry import parse
from tests.support.parsing import PROSE, fetched
from tests.support.pdf import pdf, scanned

DECISION = "Vallavalitsuse otsus\nMeie žürii kiitis heaks õunaaia müügi\nja määras tööde tähtaja."


def read(*pages, seconds=ocr.MAX_SECONDS, **settings):
    page = fetched(pdf(*pages), "application/pdf")
    return replace(page, extracted=ocr.read(page, ContentSettings(**settings), seconds))


def test_estonian_scans_are_read_among_typed_pages():
    page = read("Typed cover", scanned(DECISION), "Typed annex")
    document = parse(page)
    assert document.content.main_text.split() == f"Typed cover {DECISION} Typed annex".split()
    assert (document.needs, document.truncations) == ((), ())


def test_a_page_that_was_scanned_upside_down_is_read():
    page = read(scanned(f"{PROSE}\n" * 9, upside_down=True))
    assert PROSE.strip() in parse(page).content.main_text


def test_pages_past_the_limit_are_left_out():
    document = parse(read(scanned(DECISION), scanned(PROSE), ocr_max_pages=1))
    assert (document.content.title, "Roofs" in document.text) == ("Vallavalitsuse otsus", False)
    assert (document.needs, document.truncations) == ((), (Truncation.OCR_PAGES,))


def test_no_page_is_begun_after_the_time_is_up():
    document = parse(read("Typed", scanned(DECISION), seconds=0))
    assert (document.content.main_text, document.truncations) == ("Typed", (Truncation.OCR_EFFORT,))


def test_a_language_that_tesseract_lacks_is_named():
    with pytest.raises(OtsingError, match="language se;"):
        ocr.prepare(ContentSettings(ocr_languages=("se",)))


def test_a_program_that_is_missing_and_cannot_be_fetched_is_named(monkeypatch, tmp_path):
    def offline(*_, **__):
        raise OtsingError("no network")

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("OTSING_CACHE", str(tmp_path))
    monkeypatch.setattr(extras, "from_conda", offline)
    with pytest.raises(OtsingError, match=r"^[^\n]*apt install tesseract-ocr-est [^\n]*$"):
        ocr.prepare(ContentSettings(), say=lambda _: None)
