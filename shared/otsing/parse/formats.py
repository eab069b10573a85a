"""What a fetched body is. Servers often name the wrong type, so its first bytes have a say."""

import re
import zlib
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from otsing.model import media
from otsing.model.page import Page
from otsing.parse import sitemaps
from otsing.parse.decoding import decode
from otsing.parse.limits import MAX_SITEMAP_BYTES

_GZIP = b"\x1f\x8b"
_SNIFFED = 1024
_BINARY = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# In XHTML `<script/>` is a whole element; read as HTML it would swallow the rest of the page.
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|a)(\s[^<>]*)?/>")
_HTML_STARTS = ("html", "head", "body", "title", "meta", "script", "div", "table", "h1", "p", "a")


class Format(StrEnum):
    HTML = "html"
    TEXT = "txt"
    PDF = "pdf"
    SITEMAP = "sitemap"
    OTHER = "other"


class Source(NamedTuple):
    format: Format
    text: str = ""  # decoded; empty for a PDF
    encoding: str = ""
    cut: bool = False


def identify(page: Page) -> Source:
    if page.body[:_SNIFFED].lstrip().startswith(b"%PDF-") or _is_named_pdf(page):
        return Source(Format.PDF, cut=page.cut)
    if page.body.startswith(_GZIP):
        return _unpacked(page)
    encoding, text = decode(page)
    named = media.media_type(page.headers.get("content-type"))
    format = _format(named, text) if media.is_wanted(named, page.url) else Format.OTHER
    if format is Format.HTML and named.endswith("xml"):
        text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    return Source(format, text, encoding, page.cut)


def _is_named_pdf(page: Page) -> bool:
    """Readers allow a PDF some rubbish before its signature."""
    return "pdf" in page.headers.get("content-type", "") and b"%PDF-" in page.body[:_SNIFFED]


def _format(named: str, text: str) -> Format:
    head = text[:_SNIFFED]
    if len(_BINARY.findall(head)) > max(len(head) // 25, 2):
        return Format.OTHER
    if sitemaps.is_sitemap(text) or sitemaps.is_url_list(text):
        return Format.SITEMAP
    if named in media.TEXT_TYPES:
        return Format.TEXT
    if named in media.HTML_TYPES or sitemaps.root_name(text) in _HTML_STARTS:
        return Format.HTML
    return Format.OTHER if named else Format.TEXT


def _unpacked(page: Page) -> Source:
    """Only sitemaps come packed. One may be packed twice, by its author and by its server."""
    body, cut = page.body, page.cut
    for _ in range(2):
        if body.startswith(_GZIP):
            try:
                body = zlib.decompressobj(wbits=31).decompress(body, MAX_SITEMAP_BYTES)
            except zlib.error:
                return Source(Format.OTHER)
            cut = cut or len(body) == MAX_SITEMAP_BYTES
    encoding, text = decode(replace(page, body=body, headers={}))
    if _format("", text) is not Format.SITEMAP:
        return Source(Format.OTHER)
    return Source(Format.SITEMAP, text, encoding, cut)
