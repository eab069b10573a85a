import sys
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from otsing.model.document import Link, Need, Rejection, Truncation
from otsing.parse import limits, scans
from otsing.parse.pdf import format as pdf_module
from otsing.parse.registry import ParserFault, parse
from tests.support.parsing import fetched, parsed
from tests.support.pdf import pdf, scanned


def test_a_pdf_gives_its_text_title_date_and_links():
    info = "/Title(Annual report)/Subject(Roofs)/ModDate(D:20260301020000+02'00')"
    body = pdf("Töö on\ntehtud", "Second page", info=info, link="http://b.test/")
    page = parsed(body, "application/pdf")
    content = page.content
    assert (content.title, content.description, content.filetype) == (
        "Annual report",
        "Roofs",
        "pdf",
    )
    assert content.main_text == "Töö on tehtud\nSecond page"
    assert content.modified == datetime(2026, 3, 1, tzinfo=UTC)
    assert (page.links, page.truncations) == ((Link("http://b.test/"),), ())


def test_a_pdf_is_known_by_its_bytes_and_titled_by_its_first_line_if_need_be():
    body = pdf("Roof plan\nfor the govern-\nment house", info="/Title(Microsoft Word - a.doc)")
    content = parsed(body, "text/html").content
    assert (content.title, content.main_text) == ("Roof plan", "Roof plan for the government house")


def test_a_damaged_pdf_is_refused():
    assert parsed(b"%PDF-1.4 and no more", "application/pdf").rejection is Rejection.UNREADABLE


def test_pages_past_the_limit_are_left_out():
    page = parsed(pdf(*["kept"] * limits.MAX_PDF_PAGES, "lost"), "application/pdf")
    assert page.content.main_text.split() == ["kept"] * limits.MAX_PDF_PAGES
    assert page.truncations == (Truncation.PDF_PAGES,)


@pytest.mark.parametrize("limit", ["MAX_PDF_SECONDS = 1", "MAX_PDF_MEMORY = 150 * 2**20"])
def test_a_page_that_costs_too_much_ends_the_reading_and_the_earlier_ones_stay(limit, monkeypatch):
    lowered = f"import otsing.parse.pdf.reader as reader; reader.{limit}; reader.main()"
    monkeypatch.setattr(pdf_module, "_READER", (sys.executable, "-c", lowered))
    endless = b"BT /F 1 Tf " + b"(x)Tj " * 5_000_000
    page = parsed(pdf("kept", endless, "lost"), "application/pdf")
    assert (page.content.main_text, page.truncations) == ("kept", (Truncation.PDF_EFFORT,))


def _reader_after(monkeypatch, preparation):
    code = f"import os, resource, otsing.parse.pdf.reader as reader; {preparation}; reader.main()"
    monkeypatch.setattr(pdf_module, "_READER", (sys.executable, "-c", code))


@pytest.mark.parametrize("error", ["ValueError", "PermissionError"])
def test_a_limit_that_the_system_refuses_does_not_make_a_pdf_unreadable(error, monkeypatch):
    refusing = f"from unittest.mock import Mock; resource.setrlimit = Mock(side_effect={error})"
    _reader_after(monkeypatch, refusing)
    assert parsed(pdf("kept"), "application/pdf").content.main_text == "kept"


@pytest.mark.parametrize(
    "accident",
    [
        "del reader.pypdfium2",
        "reader._links = lambda *_: os.kill(os.getpid(), 9)",
        "reader._links = lambda *_: 1 / 0",
        "os.abort()",
    ],
)
def test_a_reader_that_fails_by_no_fault_of_the_file_gives_no_verdict(accident, monkeypatch):
    _reader_after(monkeypatch, accident)
    with pytest.raises(ParserFault):
        parsed(pdf("sound"), "application/pdf")


def test_a_reader_that_cannot_start_gives_no_verdict(monkeypatch):
    monkeypatch.setattr(pdf_module, "_READER", ("/no/such/program",))
    with pytest.raises(ParserFault):
        parsed(pdf("sound"), "application/pdf")


@pytest.mark.parametrize(
    ("pages", "shown", "also_found"),
    [
        (["the long-\nabandoned mill"], "the longabandoned mill", "the long-abandoned mill"),
        (["an extra-\nordinary day"], "an extraordinary day", "an extra-ordinary day"),
        (["an extra-", "ordinary day"], "an extraordinary day", "an extra-ordinary day"),
        (["well-known, well-\nknown"], "well-known, well-known", "well-known, wellknown"),
        (["roofing, roof-\ning"], "roofing, roofing", ""),
        (["North-\nEast"], "North-East", "NorthEast"),
        (["COVID-\n19"], "COVID-19", "COVID19"),
        (["pre-\nand post-war"], "pre- and post-war", "preand post-war"),
        (["a dash -\nthen more"], "a dash - then more", ""),
    ],
)
def test_a_word_broken_at_a_lines_end_is_found_by_either_reading(pages, shown, also_found):
    content = parsed(pdf(*pages), "application/pdf").content
    assert (content.main_text, content.other_text) == (shown, also_found)


def test_a_locked_pdf_says_so():
    key = "0" * 64
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{key}>/U<{key}>>>/ID[<00><00>]/Root"
    body = pdf("secret").replace(b"/Root", lock.encode())
    assert parsed(body, "application/pdf").rejection is Rejection.LOCKED


def test_pages_that_are_pictures_need_ocr_and_get_its_text():
    page = fetched(pdf("Typed", scanned("a"), b"", scanned("b", "Reg. 7")), "application/pdf")
    assert pdf_module.scanned_pages(page) == [1, 3]
    assert parse(page).needs == (Need.OCR,)
    read = scans.Recognised({1: "Otsus", 3: "Lisa"}, (Truncation.OCR_PAGES,))
    document = parse(replace(page, extracted=scans.encode(read)))
    assert document.content.main_text == "Typed\nOtsus\nLisa\nReg. 7"
    assert (document.needs, document.truncations) == ((), read.truncations)
