import gzip
import subprocess
import sys

import pytest

from otsing.model import media
from otsing.model.document import Rejection
from tests.support.parsing import parsed

ESTONIAN = "õäöüšž"
RUSSIAN = "Крыша из листового железа служит десятки лет"


@pytest.mark.parametrize(
    ("content_type", "path", "wanted"),
    [
        ("Text/HTML; charset=utf-8", "/a.png", True),
        ("application/pdf", "/get?id=1", True),
        ("application/rss+xml", "/feed", True),
        ("application/gzip", "/map.xml.gz", True),
        ("application/gzip", "/source.tar.gz", False),
        ("application/octet-stream", "/a.pdf", True),
        ("application/octet-stream", "/a.zip", False),
        (None, "/", True),
        ("image/svg+xml", "/a", False),
        ("application/json", "/a.html", False),
    ],
)
def test_only_what_can_be_read_is_downloaded(content_type, path, wanted):
    assert media.is_wanted(content_type, "http://a.test" + path) is wanted


@pytest.mark.parametrize("path", ["/a.PNG", "/a.css?v=1", "/a.tar.gz", "/a.mp4"])
def test_an_ending_can_spare_a_fetch(path):
    assert not media.is_worth_fetching("http://a.test" + path)


@pytest.mark.parametrize(
    "path", ["/", "/zip", "/a.xml.gz", "/wiki/Node.js", "/wiki/File:Map.png", "/view?f=a.png"]
)
def test_a_page_may_be_named_like_a_file(path):
    assert media.is_worth_fetching("http://a.zip" + path)


@pytest.mark.parametrize(
    ("charset", "head", "encoding", "text"),
    [
        ("windows-1251", "", "utf-8-sig", RUSSIAN),
        ("utf-8", "", "utf-16", ESTONIAN),
        ("", '<meta charset="windows-1257">', "cp1257", ESTONIAN),
        ("", "<meta http-equiv=content-type content='text/html;charset=EUC-KR'>", "cp949", "주소"),
        ("", '<?xml version="1.0" encoding="iso-8859-15"?>', "iso-8859-15", ESTONIAN),
        ("koi8-r", '<meta charset="utf-8">', "koi8-r", RUSSIAN),
        ("no-such-thing", '<meta charset="windows-1257">', "cp1257", ESTONIAN),
        ("iso-8859-1", "", "cp1252", "L’œuvre à 5 €"),
        ("", '<meta charset="utf-16">', "utf-8", ESTONIAN),
        ("", "", "utf-8", ESTONIAN),
        ("", "", "cp1251", RUSSIAN),
    ],
)
def test_html_is_decoded_as_a_browser_would(charset, head, encoding, text):
    page = parsed(f"{head}<p>{text}".encode(encoding), f"text/html; charset={charset}")
    assert page.content.main_text == text


def test_a_bad_byte_spoils_only_itself():
    assert (
        parsed(b"<p>a\xffb \xc3\xb5", "text/html;charset=utf-8").content.main_text == "a\ufffdb õ"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_plain_text_is_titled_by_its_first_line_and_stays_text(encoding):
    body = f"\r\n== {RUSSIAN}\r\n\r\nwrapped\r\nline <b>&amp;".encode(encoding)
    content = parsed(body, "text/plain").content
    assert (content.title, content.filetype) == (RUSSIAN, "txt")
    assert content.main_text == f"== {RUSSIAN}\nwrapped line <b>&amp;"


@pytest.mark.parametrize("content_type", [None, "application/octet-stream", "text/xml"])
def test_html_is_known_under_a_vague_type(content_type):
    assert (
        parsed("<!DOCTYPE html>\n<html><title>Roofs</title>", content_type).content.title == "Roofs"
    )


def test_a_self_closed_script_in_xhtml_does_not_swallow_the_page():
    page = parsed('<html><script src="a.js"/><body>Roofs</body></html>', "application/xhtml+xml")
    assert page.content.main_text == "Roofs"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "text/html"),
        (b"<data><row/></data>", "application/xml"),
        (b"{}", "application/json"),
        (gzip.compress(b"a change log", mtime=0), "text/plain"),
        (b"\x1f\x8b damaged", "application/gzip"),
    ],
)
def test_anything_else_is_refused(body, content_type):
    assert parsed(body, content_type).rejection is Rejection.UNSUPPORTED


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [("robots", "turbohtml"), ("registry", "trafilatura"), ("registry", "pypdfium2")],
)
def test_heavy_libraries_are_loaded_only_where_needed(modules, unwanted):
    code = f"import sys; from otsing.parse import {modules}; print({unwanted!r} in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
