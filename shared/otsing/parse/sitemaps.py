"""The sitemap format: the URLs in sitemaps, sitemap indexes and feeds (RSS, Atom).

Real ones are often not XML: a bare `&`, a blank first line, a missing end. So the tags are
scanned, not parsed, which also means that no entity is ever expanded or fetched.
"""

import html
import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from otsing.model import media, urls
from otsing.model.document import Link, ParsedDocument, Rejection, Truncation
from otsing.parse import dates
from otsing.parse.body import GZIP, Body
from otsing.parse.limits import MAX_ANCHOR, MAX_LINKS, MAX_SITEMAP_BYTES, links_within_limit
from otsing.parse.text import label

_FEEDS = ("rss", "feed", "rdf")
_ROOTS = ("urlset", "sitemapindex", *_FEEDS)
_ADDRESSES = ("loc", "link", "guid", "url", "sitemap")  # in order of trust, as are the dates
_DATES = ("lastmod", "updated", "pubdate", "published", "date")
_FIELDS = frozenset((*_ADDRESSES, *_DATES, "title"))
_MAX_TAGS = 40 * MAX_LINKS

# A comment, or a tag and the text after it. No part can match twice, so a scan is linear.
_TOKEN = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(?P<end>/?)(?P<prefix>[\w.-]++:)?(?P<name>[\w.-]++)(?P<attributes>[^<>]*+)>
        (?P<text>(?:[^<]++|<!\[CDATA\[.*?(?:\]\]>|\Z))*+)""",
    re.DOTALL | re.VERBOSE,
)
# Only with its semicolon: in `?a=1&copy=2` there is no ©.
_ESCAPE = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|&#?\w{1,8};", re.DOTALL)
_ATTRIBUTE = re.compile(r"""\s(href|rel)\s*=\s*("[^"]*"|'[^']*')""")
_LINE = re.compile(r"\S[^\r\n]*")
_LISTED_URL = re.compile(r"https?://\S+\s*", re.IGNORECASE)


def matches(body: Body) -> bool:
    """Nothing else that Otsing reads comes gzipped, so `parse` judges whatever does."""
    return body.page.body.startswith(GZIP) or _lists_urls(body)


def parse(body: Body) -> ParsedDocument:
    body, cut = _unzipped(body)
    if not _lists_urls(body):
        return ParsedDocument(rejection=Rejection.UNSUPPORTED)
    found, truncations = links_within_limit(links(body.text, body.page.url))
    return ParsedDocument(
        links=found, rejection=Rejection.SITEMAP, truncations=(Truncation.SIZE,) * cut + truncations
    )


def _lists_urls(body: Body) -> bool:
    """A type that is not wanted was fetched only because the URL was named as a sitemap."""
    is_named = not media.is_wanted(body.media_type, body.page.url)
    return (body.is_text or is_named) and (is_sitemap(body.text) or is_url_list(body.text))


def _unzipped(body: Body) -> tuple[Body, bool]:
    """And whether it was cut. It may be gzipped twice, by its author and by its server."""
    cut = False
    for _ in range(2):
        if body.page.body.startswith(GZIP):
            try:
                data = zlib.decompressobj(wbits=31).decompress(body.page.body, MAX_SITEMAP_BYTES)
            except zlib.error:
                break
            cut = cut or len(data) == MAX_SITEMAP_BYTES
            body = Body(replace(body.page, body=data, headers={"content-type": "text/xml"}))
    return body, cut


def root_name(text: str) -> str:
    """The name of the first element, in lower case; empty unless the text starts with markup."""
    head = text[:10_000].lstrip()
    names = (token["name"] for token in _TOKEN.finditer(head) if token["name"])
    return next(names, "").lower() if head.startswith("<") else ""


def is_sitemap(text: str) -> bool:
    return root_name(text) in _ROOTS


def is_url_list(text: str) -> bool:
    """A sitemap in its text form: a URL on each line, and nothing else but comments."""
    lines = (line[0] for line in islice(_LINE.finditer(text), 100) if line[0][0] != "#")
    are_urls = map(_LISTED_URL.fullmatch, lines)
    return bool(next(are_urls, None)) and all(are_urls)


def links(text: str, base: str) -> Iterator[Link | None]:
    """None for each entry without a usable address."""
    if is_sitemap(text):
        return (_link(kind, fields, base) for kind, fields in _entries(text))
    listed = (urls.normalise(line[0]) for line in _LINE.finditer(text))
    return (Link(url) if url else None for url in listed)


def _link(kind: str, fields: dict[str, str], base: str) -> Link | None:
    url = _address(fields, base)
    if url is None:
        return None
    moment = next(filter(None, (dates.read(fields[x]) for x in _DATES if x in fields)), None)
    return Link(
        url,
        text=label(fields.get("title", ""), MAX_ANCHOR),
        sitemap=kind == "sitemap",
        modified=moment.timestamp() if moment else None,
    )


def _entries(text: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each entry's tag name, with the first value of each of its fields."""
    kind, prefix = "", None
    fields: dict[str, str] = {}
    entry_names = ("item", "entry") if root_name(text) in _FEEDS else ("url", "sitemap")
    for token in islice(_TOKEN.finditer(text), _MAX_TAGS):
        name = (token["name"] or "").lower()
        if name in entry_names and (not kind or token["prefix"] == prefix):
            if kind:
                yield kind, fields
            kind, prefix, fields = "" if token["end"] else name, token["prefix"], {}
        # Another prefix marks an extension, such as `image:loc`; `dc:date` is the one we want.
        ours = token["prefix"] == prefix or name == "date"
        wanted = kind and ours and name in _FIELDS and name not in fields and not token["end"]
        if wanted and token.end() < len(text) and (value := _value(token)):
            fields[name] = value
    if kind:
        yield kind, fields


def _value(token: re.Match[str]) -> str:
    attributes = {name: value[1:-1] for name, value in _ATTRIBUTE.findall(token["attributes"])}
    if attributes.get("rel", "alternate") != "alternate":
        return ""
    value: str = attributes.get("href") or token["text"]
    return _ESCAPE.sub(_unescaped, value.strip()[: 4 * urls.MAX_LENGTH]).strip()


def _unescaped(escape: re.Match[str]) -> str:
    return html.unescape(escape[0]) if escape[1] is None else escape[1]


def _address(fields: dict[str, str], base: str) -> str | None:
    for name in _ADDRESSES:
        # A guid, or text astray in an entry, is an address only if it is a whole URL.
        relative_to = base if name in ("loc", "link") else None
        if name in fields and (url := urls.normalise(fields[name], relative_to)):
            return url
    return None
