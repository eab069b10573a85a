"""Tells an edited page from one that a wholly different page has replaced, without parsing it.

A faulty deploy serves one page at every URL, perhaps with the URL, the time or an id in it.
"""

import hashlib
import re
from dataclasses import dataclass
from typing import Self

from otsing.model import urls
from otsing.model.page import Page

_COMPARED_BYTES = 200_000
_TITLE = re.compile(rb"<title\b[^<>]{0,200}>([^<]*)", re.IGNORECASE)
_MARKUP = re.compile(
    r"<(script|style)\b.*?(?:</\1|\Z)|<!--.*?(?:-->|\Z)|<[^<>]*>", re.IGNORECASE | re.DOTALL
)
_VARYING = re.compile(r"[\d/]")
_WORD = re.compile(r"\w+")
_LINK = re.compile(r"""<a\s[^<>]{0,500}?\bhref\s*=\s*["']?([^"'\s<>#]+)""", re.IGNORECASE)
_ROBOTS_META = re.compile(r"<meta\s[^<>]{0,200}\bnoindex\b", re.IGNORECASE)


def title(body: bytes) -> bytes:
    return found[1] if (found := _TITLE.search(body)) else b""


@dataclass(frozen=True)
class Gist:
    title: bytes
    words: frozenset[str]  # less those with a digit or a slash

    @classmethod
    def of(cls, page: Page) -> Self:
        tokens = _MARKUP.sub(" ", _source(page)).split()
        steady = " ".join(token for token in tokens if not _VARYING.search(token))
        return cls(title(page.body), frozenset(_WORD.findall(steady)))

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.title, sorted(self.words))).encode()).hexdigest()[:16]

    def replaces(self, old: Self) -> bool:
        return self.title != old.title or 2 * len(self.words & old.words) < len(old.words)


def may_stand_in(page: Page) -> bool:
    """A file is no stand-in for a whole site, and a noindex is always obeyed."""
    is_text = page.headers.get("content-type", "text/").lower().startswith("text/")
    has_noindex = "noindex" in page.headers.get("x-robots-tag", "").lower()
    return is_text and not (has_noindex or _ROBOTS_META.search(_source(page)))


def leads_on(page: Page) -> bool:
    """Whether it links to another page of its host, as a server's default page does not."""
    targets = (urls.normalise(found[1], page.url) for found in _LINK.finditer(_source(page)))
    return any(x and x != page.url and urls.host(x) == urls.host(page.url) for x in targets)


def _source(page: Page) -> str:
    return page.body[:_COMPARED_BYTES].decode(errors="replace")
