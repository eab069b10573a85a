"""Office files. LibreOffice 7.4 wrote those in office_files/ from the three flat files there:

soffice --headless --convert-to doc text.fodt && gzip -9n text.doc
"""

import gzip
import io
import random
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from otsing.model import media
from otsing.model.document import FILETYPES, Content, Rejection, Truncation
from otsing.parse import limits, titles
from otsing.parse.office import format as office
from otsing.parse.registry import ParserFault, parse
from otsing_local.demo import docx
from tests.support.parsing import fetched, parsed

FILES = {
    path.suffixes[0][1:]: gzip.decompress(path.read_bytes())
    for path in sorted(Path(__file__).with_name("office_files").glob("*.gz"))
}
# Each word of the files is named for its place: "boxword" is in a text box.
PLACES = {
    "doc docx odt": "heading body note box shape comment header footer",
    "rtf": "heading body note box comment header footer",
    "epub": "heading body box",
    "xls xlsx ods": "sheet box shape comment header footer",
    "ppt pptx odp": "heading box shape note footer",
}


def changed(file, parts):
    written = io.BytesIO()
    with zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as new:
        old = zipfile.ZipFile(io.BytesIO(file))
        for name, data in ({name: old.read(name) for name in old.namelist()} | parts).items():
            new.writestr(name, data)
    return written.getvalue()


@pytest.mark.parametrize(
    ("filetype", "places"),
    [(each, places) for key, places in PLACES.items() for each in key.split()],
)
def test_a_file_is_known_by_its_bytes_and_read_whole(filetype, places):
    assert filetype in FILETYPES and media.is_worth_fetching(f"http://a.test/a.{filetype}")
    assert media.has_signature(FILES[filetype][: media.SIGNATURE_BYTES])
    page = parsed(FILES[filetype], "image/png", "http://a.test/a.html")
    content = page.content
    assert (content.filetype, content.title) == (filetype, "Katuse määrus ŠŽ")
    assert {f"{place}word" for place in ("cell", "link", *places.split())} <= set(page.text.split())
    assert "header" not in places or "päis крыша" in content.other_text
    assert [link.url for link in page.links] == ["http://b.test/x"]
    assert str(content.modified.date()) == "2020-04-05"
    assert filetype == "epub" or str(content.published.date()) == "2019-03-12"


def test_a_row_keeps_its_cells_apart():
    assert "cellword\tlinkword" in parsed(FILES["xlsx"], None).content.main_text.split("\n")


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


RAISED = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("middle", "text"),
    [
        ("<w:r><w:noBreakHyphen/></w:r>", "2-36"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>', "2±36"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>', "2 36"),
        (run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g/"), "2μg/36"),
        (run("8", RAISED) + run(", km") + run("2", RAISED) + run(", "), "2^8, km2, 36"),
        (run(",salinity") + run("1", RAISED) + run(","), "2,salinity 1,36"),
        (
            f"<w:r><w:ruby><w:rt>{run('ねん')}</w:rt><w:rubyBase>{run('年')}</w:rubyBase></w:ruby></w:r>",
            "2年36",
        ),
    ],
    ids=["hyphen", "symbol", "picture", "symbol font", "power", "footnote", "ruby"],
)
def test_no_character_of_a_word_file_is_lost_between_two_others(middle, text):
    word = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    paragraph = f"<w:p>{run(2)}{middle}{run(36)}</w:p>"
    body = f"<w:body>{paragraph}</w:body>"
    parts = {
        "word/document.xml": f'<w:document xmlns:w="{word}">{body}</w:document>',
        "word/header1.xml": f'<w:hdr xmlns:w="{word}">{paragraph.replace("36", "37")}</w:hdr>',
    }
    content = parsed(changed(FILES["docx"], parts)).content
    assert content.main_text.split("\n")[0] == text
    assert text.replace("36", "37") in content.other_text.split("\n")


def test_a_raised_number_in_rtf_stays_apart():
    assert parsed(rb"{\rtf1\ansi 10{\super 6} cells}").content.main_text == "10^6 cells"


def test_a_sheet_with_too_many_cells_gives_its_first_rows(monkeypatch):
    rows = "".join(f"<row><c><v>{number}</v></c></row>" for number in range(1000))
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<worksheet xmlns="{space}"><sheetData>{rows}</sheetData></worksheet>'
    lowered = "z = reader.zipped; z._LARGE_PART = z._MANY_BYTES = 20_000; z._MAX_NODES = 200"
    reader_after(monkeypatch, lowered)
    page = parsed(changed(FILES["xlsx"], {"xl/worksheets/sheet1.xml": sheet}))
    assert page.content.main_text.split() == [str(number) for number in range(50)]
    assert page.truncations == (Truncation.TEXT,)


def test_html_sent_as_an_office_file_is_html():
    assert parsed("<table><td>Roofs", "application/vnd.ms-excel").content.filetype == "html"


ENCRYPTED_CHAPTER = '<encryption><CipherReference URI="OEBPS/one.xhtml"/></encryption>'
LOCKED_DOC = bytearray(FILES["doc"])
LOCKED_DOC[LOCKED_DOC.index(b"\xec\xa5") + 0x0B] |= 1  # fEncrypted
ODF_MANIFEST = zipfile.ZipFile(io.BytesIO(FILES["odt"])).read("META-INF/manifest.xml")
LOCKED_MANIFEST = ODF_MANIFEST.replace(
    b'"content.xml" manifest:media-type="text/xml"/>',
    b'"content.xml"><manifest:encryption-data/></manifest:file-entry>',
)
REFUSED = {
    "locked doc": (bytes(LOCKED_DOC), Rejection.LOCKED),
    "locked odt": (
        changed(FILES["odt"], {"META-INF/manifest.xml": LOCKED_MANIFEST}),
        Rejection.LOCKED,
    ),
    "drm": (
        changed(FILES["epub"], {"META-INF/encryption.xml": ENCRYPTED_CHAPTER}),
        Rejection.LOCKED,
    ),
    "half a zip": (FILES["docx"][:4000], Rejection.UNREADABLE),
    "half an ole file": (FILES["doc"][:4000], Rejection.UNREADABLE),
    "no signature": (random.Random(1).randbytes(999), Rejection.UNREADABLE),
    "another archive": (changed(b"PK\5\6" + bytes(18), {"a.txt": "text"}), Rejection.UNSUPPORTED),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_that_cannot_be_read_gets_its_reason(case):
    file, reason = REFUSED[case]
    assert parsed(file, "application/msword").rejection is reason


def test_a_file_that_was_cut_at_the_limit_on_size_is_oversized():
    cut = replace(fetched(FILES["docx"][:4000]), cut=True)
    assert parse(cut).rejection is Rejection.OVERSIZED


def test_an_archive_that_unpacks_past_the_limit_is_not_opened():
    file = bytearray(FILES["docx"])
    size = file.rindex(b"PK\1\2") + 24
    file[size : size + 4] = (limits.MAX_UNPACKED_BYTES + 1).to_bytes(4, "little")
    assert parsed(bytes(file)).rejection is Rejection.OVERSIZED


def test_a_damaged_header_loses_nothing_else():
    page = parsed(changed(FILES["docx"], {"word/header1.xml": "<w:hdr"}))
    assert {"bodyword", "footerword"} <= set(page.text.split())


def reader_after(monkeypatch, preparation):
    code = f"import otsing.parse.office.reader as reader; {preparation}; reader.main()"
    monkeypatch.setattr(office, "_READER", (sys.executable, "-c", code))


def test_a_file_that_costs_too_much_keeps_what_was_read(monkeypatch):
    reader_after(monkeypatch, "reader._print_the_rest = lambda *_: bytearray(2**31)")
    page = parsed(FILES["docx"])
    assert (page.truncations, "bodyword" in page.text) == ((Truncation.EFFORT,), True)
    reader_after(
        monkeypatch, "reader.MAX_OFFICE_SECONDS = 1; reader._open = lambda _: sum(range(10**12))"
    )
    assert parsed(FILES["docx"]).rejection is Rejection.OVERSIZED


def test_a_missing_library_is_no_verdict_on_the_file(monkeypatch):
    monkeypatch.setattr(office, "_READER", (sys.executable, "-c", "import no_such_library"))
    with pytest.raises(ParserFault):
        parsed(FILES["docx"])


def test_plain_html_loads_no_parser_of_files():
    code = """import sys; from tests.support.parsing import parsed; parsed("<p>Roofs")
print([x for x in sys.modules if x.endswith(("anydoc", "olefile", "office", "parse.pdf"))])"""
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=root) == "[]\n"


def test_a_junk_title_gives_way_to_the_first_heading():
    core = "<core><title>Microsoft Word - draft.doc</title></core>"
    content = parsed(changed(FILES["docx"], {"docProps/core.xml": core})).content
    assert (content.title, content.title_is_guess) == ("headingword", False)


def test_without_a_heading_it_gives_way_to_link_text():
    content = parsed(docx.write("Fill this in by Monday.", "")).content
    assert content.title == "Fill this in by Monday."
    links = ["here", "Download (PDF, 1.2 MB)", "form.docx", "Parking permit"]
    assert titles.with_link_text(content, links).title == "Parking permit"
    assert titles.with_link_text(content, links[:3]) == content
    assert titles.with_link_text(Content(title="Roofs"), links).title == "Roofs"


JUNK = """Microsoft Word - draft.doc|00463065.tif|Untitled-1|PowerPoint Presentation|Slide 1|Book1
    |Document3|C:\\Users\\a\\plan|SKMBT_C22015031210230|Scanned by CamScanner|12345|-|Dokument1
    |Презентация PowerPoint|eelarve.xlsx|IMG_0042|Untitled document"""
REAL = (
    "Annual report|1984|Node.js|Document retention policy|Eelarve 2024|COVID-19|Книга памяти|Ö ja Ä"
)


@pytest.mark.parametrize("own", [*map(str.strip, JUNK.split("|")), *REAL.split("|")])
def test_a_title_is_junk_if_a_program_left_it(own):
    title = own if own in REAL.split("|") else "Heading"
    assert titles.of_file(fetched(""), own, ["Heading"]) == (title, False)


def test_a_file_without_text_is_titled_by_its_name():
    assert titles.of_file(fetched("", url="http://a.test/%C3%B5un.pdf?v=1"), "", []) == (
        "õun.pdf",
        True,
    )


@pytest.mark.parametrize(
    "header",
    [
        'attachment; filename="õun 1.pdf"',
        'inline; filename="C:\\\\scans\\\\Ãµun 1.pdf"',
        "attachment; filename=%C3%B5un%201.pdf",
        "attachment; filename*=UTF-8''%C3%B5un%201.pdf; filename=oun.pdf",
    ],
)
def test_a_download_with_no_title_goes_by_the_name_that_it_is_sent_with(header):
    page = fetched("", url="http://a.test/download.php?id=7", content_disposition=header)
    assert titles.of_file(page, "", []) == ("õun 1.pdf", True)
