"""Bytes to text, as a browser does it."""

from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from otsing.model.page import Page


class Decoded(NamedTuple):
    encoding: str  # the name of a Python codec
    text: str


def decode(page: Page) -> Decoded:
    """By the BOM, else the header, else the markup, else Firefox's guess from bytes and domain."""
    content_type = page.headers.get("content-type", "").replace("\n", ";")
    padding = b" " if page.body[-5:].lower() == b"<meta" else b""  # w3lib 2.6 panics on that end
    return Decoded(*html_to_unicode(content_type, page.body + padding, url=page.url))
