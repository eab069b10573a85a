"""A page's body as the formats see it."""

import re
from functools import cached_property
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from otsing.model import media
from otsing.model.page import Page
from otsing.model.parse_settings import DEFAULTS, ParseSettings

SNIFFED = 1024  # bytes or characters at the start of a body that tell its format
GZIP = b"\x1f\x8b"
_BINARY = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")


class Decoded(NamedTuple):
    encoding: str  # the name of a Python codec
    text: str


def decode(page: Page) -> Decoded:
    """By the BOM, else the header, else the markup, else Firefox's guess from bytes and domain."""
    content_type = page.headers.get("content-type", "").replace("\n", ";")
    padding = b" " if page.body[-5:].lower() == b"<meta" else b""  # w3lib 2.6 panics on that end
    return Decoded(*html_to_unicode(content_type, page.body + padding, url=page.url))


class Body:
    """It is decoded once, and only if a format asks for its text."""

    def __init__(self, page: Page, settings: ParseSettings = DEFAULTS) -> None:
        self.page, self.settings = page, settings
        self.media_type = media.media_type(page.headers.get("content-type"))
        self.start = media.significant(page.body[:SNIFFED])

    @cached_property
    def decoded(self) -> Decoded:
        return decode(self.page)

    @property
    def text(self) -> str:
        return self.decoded.text

    @cached_property
    def is_text(self) -> bool:
        """Whether neither its media type nor its first bytes tell of a binary file."""
        if self.page.body.startswith(GZIP) or not media.is_wanted(self.media_type, self.page.url):
            return False
        head = self.text[:SNIFFED]
        return len(_BINARY.findall(head)) <= max(len(head) // 25, 2)
