import csv
import io
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.catalogue import spreadsheet
from otsing.catalogue.cells import entry_from
from otsing.model.catalogue import Entry
from otsing.model.errors import OtsingError
from otsing.storage import workbook

HEADER = "url,title,description,category\n"
ROOF = "http://katus.test/,Katusemeister,Plekk ja räästad,Ehitus/Katused\n"
APPLE = "https://õun.test/aed,Õunaaed,Õunad ja šokolaad,Aed\n"
CLEAN = HEADER + ROOF + APPLE
ENTRIES = [
    Entry("http://katus.test/", "Katusemeister", "Plekk ja räästad", "Ehitus/Katused"),
    Entry("https://xn--un-bka.test/aed", "Õunaaed", "Õunad ja šokolaad", "Aed"),
]


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "sites.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return spreadsheet.read(path)

    return read


def faults(read, text):
    with pytest.raises(spreadsheet.BadFile, match="nothing was changed") as caught:
        read(text)
    return caught.value.faults


SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "a BOM and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "header case": " URL ,Title,DESCRIPTION,Category\n" + ROOF + APPLE,
    "a title row": '"Best" sites; 2026,,,\n\n' + CLEAN,
    "a title that says URL": "URL\n" + CLEAN,
    "empty rows": HEADER + "\n" + ROOF + ",,,\n  \n" + APPLE + "\n\n",
    "an empty first column": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "more columns": "".join(f"{line},note\n" for line in CLEAN.splitlines()),
    "columns reordered": "\n".join(",".join(row.split(",")[::-1]) for row in CLEAN.splitlines()),
    "two files pasted together": HEADER + ROOF + CLEAN,
    "no scheme": CLEAN.replace("http://katus.test/", "Katus.TEST"),
    "loose category": CLEAN.replace("Ehitus/Katused", "/Ehitus / Katused/"),
    "a line break in a cell": CLEAN.replace("Plekk ja räästad", '"Plekk\r\n ja räästad"'),
    "decomposed letters": CLEAN.replace("ä", "a\u0308"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_gives_the_same_entries_however_it_was_saved(read, content):
    assert read(content) == ENTRIES


def test_commas_in_a_file_of_semicolons_are_text(read):
    [entry] = read(HEADER.replace(",", ";") + "a.test;A, B, C;1,5 m, 2,5 m;Puit, metall")
    assert entry == Entry("http://a.test/", "A, B, C", "1,5 m, 2,5 m", "Puit, metall")


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("www.a.test/b?c=d#e", "http://www.a.test/b?c=d"),
        ("a.test/#/shop", "http://a.test/#/shop"),
        ("a.test#!õun ja", "http://a.test/#!%C3%B5un%20ja"),
        ("a.test/#/", "http://a.test/"),
        ("a.test:8080", "http://a.test:8080/"),
        ("localhost:8080/b", "http://localhost:8080/b"),
        ("//a.test/@b", "http://a.test/@b"),
        ("HTTPS://A.TEST", "https://a.test/"),
        ("http://intranet", "http://intranet/"),
    ],
)
def test_urls_are_kept_as_the_robot_keeps_them(read, typed, kept):
    assert read(f"{HEADER}{typed},A") == [Entry(kept, "A")]


@pytest.mark.parametrize(
    "typed",
    [
        *("javascript:alert(1)", "ftp://a.test/", "mailto:a@b.test", "info@a.test", "/a.html"),
        *("Katus", "two words.test", "1.5", "#N/A", "http://[broken", "http//a.test", "a..test"),
        *("http://a.test/ http://b.test/", "a.test;b.test"),
    ],
)
def test_what_is_no_web_address_is_named(read, typed):
    assert faults(read, f"{HEADER}{typed},A") == [
        f"row 2: {typed!r} is not a web address, such as https://example.ee/"
    ]


def test_every_bad_row_is_named_by_its_number_in_the_spreadsheet(read):
    rows = [
        'a.test,A,"two\nlines",X',
        ",No address,,X",
        "",
        "b.test,,No title,X",
        "c.test,C,one, two,X",
        "http://A.test/#top,A again,,Y",
        f"d.test,{'D' * 301},,X",
        f"e.test,E,,{'x/' * 11}",
        'f.test,"Best" roofs,,X',
        'f.test,"Unclosed,,X',
        "g.test,G,,X",
    ]
    assert faults(read, "Sites\n" + HEADER + "\n".join(rows)) == [
        "row 4: the url is empty",
        "row 6: the title is empty",
        "row 7: more cells than the header; quote any cell that holds ','",
        "row 8: http://a.test/ is already in row 3; a page can have one entry",
        "row 9: the title is over 300 characters",
        "row 10: the category is over 10 levels deep",
        "row 11: a quote is not closed at the end of its cell, or the cell is far too long",
        "row 12: a quote is not closed at the end of its cell, or the cell is far too long",
    ]


def test_a_cell_under_no_heading_is_not_quietly_dropped(read):
    [fault] = faults(read, "url,title,description,category,,\na.test,A,one, two,X,\n")
    assert "more cells than the header" in fault


def test_one_category_in_two_spellings_is_one_category(read):
    entries = read(f"{HEADER}a.test,A,,Ehitus/Katused\nb.test,B,,ehitus/Aknad\nc.test,C,,EHITUS")
    assert [entry.category for entry in entries] == ["Ehitus/Katused", "Ehitus/Aknad", "Ehitus"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        (ROOF, "no header row"),
        ("url,titel,description,category\n" + ROOF, "row 1: the header has no title column"),
        ("url,title,title,description,category\n", "the header has 2 title columns"),
    ],
)
def test_a_file_without_a_proper_header_is_refused(read, content, cause):
    with pytest.raises(OtsingError, match=cause):
        read(content)


def test_the_description_and_category_columns_may_be_left_out_but_not_misspelt(read):
    assert read("url,title\na.test,A") == [Entry("http://a.test/", "A")]
    with pytest.raises(OtsingError, match="no description column"):
        read("url,title,descr\na.test,A,B")


def test_a_header_alone_is_an_empty_catalogue(read):
    assert read(HEADER) == []


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_ENTRIES", "over 1 entries;"),
        ("MAX_CATEGORIES", "over 1 categories"),
        ("MAX_IN_CATEGORY", "over 1 entries directly in Aed"),
    ],
)
def test_a_catalogue_past_a_limit_is_refused(read, monkeypatch, limit, cause):
    monkeypatch.setattr(spreadsheet, limit, 1)
    with pytest.raises(OtsingError, match=cause):
        read(CLEAN + "b.test,B,,Aed")


SPA = f"{HEADER}a.test,Massaaž,Lõõgastus,Tervis\nb.test,Saun,,Tervis\n"


@pytest.mark.parametrize(("encoding", "title"), [("cp1257", "Massaaž"), ("cp1250", "Łódź")])
def test_a_code_page_is_read_only_when_it_is_named(encoding, title):
    content = f"{HEADER}a.test,{title},,\n".encode(encoding)
    with pytest.raises(OtsingError, match=r"line 2: this is not UTF-8.*--encoding"):
        spreadsheet.parse(content, "sites.csv")
    assert spreadsheet.parse(content, "sites.csv", encoding)[0].title == title


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("utf-8", "line 2: it is not in utf-8"), ("baltic", "not an encoding"), ("hex", "not an enc")],
)
def test_a_wrong_encoding_is_refused(encoding, cause):
    with pytest.raises(OtsingError, match=cause):
        spreadsheet.parse(SPA.encode("cp1257"), "sites.csv", encoding)


def xlsx(*sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_a_workbook_is_read_from_the_sheet_that_has_the_header(read):
    rows = [line.split(",") for line in CLEAN.splitlines()]
    more = ["b.test", 1984, datetime(2026, 3, 1), None, "a note beside the table"]
    assert read(xlsx([["About this list"]], [["Sites"], [], *rows, more])) == [
        *ENTRIES,
        Entry("http://b.test/", "1984", "2026-03-01"),
    ]


def test_a_workbooks_bad_rows_have_excels_numbers(read):
    assert faults(read, xlsx([["url", "title"], [], [], ["a.test"]])) == [
        "row 4: the title is empty"
    ]


def test_a_workbook_that_is_damaged_or_too_large_is_refused(read, monkeypatch):
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("content.xml", "<a/>")
    for content in (xlsx()[:500], other.getvalue(), b"\xd0\xcf\x11\xe0 an old or locked file"):
        with pytest.raises(OtsingError, match="is damaged, locked or no"):
            read(content)
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(OtsingError, match="unpacks to over"):
        read(xlsx())


cells = st.text("=+-@'\",;|\t\r\n /aõ1(", max_size=8) | st.text(max_size=8)


@given(st.lists(st.tuples(cells, cells, cells), max_size=4))
def test_an_export_holds_no_formula_and_imports_back_unchanged(read, texts):
    entries = [
        entry_from(f"a.test/{at};=1", f"{title}.", description, f"{category}{at}")
        for at, (title, description, category) in enumerate(texts)
    ]
    exported = spreadsheet.write(entries)
    # A spreadsheet splits at its own country's separator, whichever the file has.
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(exported.decode("utf-8-sig")), delimiter=separator)
        assert not [c for row in rows for c in row if c.lstrip().startswith(tuple("=+-@"))]
    assert read(exported) == entries


@given(st.text('a.:/,;"\n\t\0 ', max_size=40))
def test_any_rows_are_either_read_or_refused_in_words(read, rows):
    try:
        assert all(entry.url.startswith("http") for entry in read(HEADER + rows))
    except OtsingError as error:
        assert "sites.csv" in str(error)
