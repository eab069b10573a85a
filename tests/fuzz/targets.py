"""What must hold of each parser, whatever it is given. A target raises if it does not."""

import contextlib
import tempfile
from pathlib import Path

from otsing.catalogue import spreadsheet
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.model.page import Page
from otsing.parse import limits, robots
from otsing.parse.registry import parse
from otsing.search.syntax import parser

BASE = "http://a.test/dir/page"
HEADERS = ("content-type", "refresh", "x-robots-tag", "link", "last-modified", "content-language")


def url(data):
    if kept := urls.normalise(data.decode(errors="replace"), BASE):
        assert urls.normalise(kept) == kept
        assert kept.isascii() and kept.isprintable() and len(kept) <= urls.MAX_LENGTH
        assert kept.startswith(urls.origin(kept)) and 0 <= urls.port(kept) < 2**16


def robots_txt(data):
    rules = robots.parse(data, "OtsingBot")
    assert rules.allows("http://a.test/robots.txt")
    rules.allows(f"{BASE}?a=%2F")
    assert rules.delay is None or 0 <= rules.delay < float("inf")
    assert all(each.isascii() for each in rules.sitemaps)


def html(data):
    _check(Page(BASE, data, {"content-type": "text/html"}))


def sitemap(data):
    _check(Page(BASE, data))


def headers(data):
    """Each line is the value of one header."""
    values = data.decode("latin-1").split("\n")
    _check(Page(BASE, b"<a href='?\xf5'>x</a>", dict(zip(HEADERS, values, strict=False)), 1.8e9))


def query(data):
    with contextlib.suppress(OtsingError):
        parser.parse(data.decode(errors="replace"))


def catalogue(data):
    """A file is refused in plain words, or else its export reads back the same."""
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        path = Path(file.name)
        path.write_bytes(data)
        try:
            entries = spreadsheet.read(path)
        except OtsingError:
            return
        path.write_bytes(spreadsheet.write(entries))
        assert spreadsheet.read(path) == entries


def _check(page):
    document = parse(page).for_robot("OtsingBot")
    content = document.content
    assert all(urls.normalise(link.url) == link.url for link in document.links)
    assert len(content.title) <= limits.MAX_TITLE
    texts = [content.title, content.description, content.main_text, content.other_text]
    texts += [*content.headings, *(link.text for link in document.links)]
    assert b"\0" not in "".join(texts).encode()  # which also fails on a lone surrogate
    assert all(content.main_text[each.start : each.end].strip() for each in content.passages)


ALL = {each.__name__: each for each in (url, robots_txt, html, sitemap, headers, query, catalogue)}
