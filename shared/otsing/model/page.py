"""A page as it was served."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from otsing.model import urls
from otsing.model.settings import PUBLIC

MAX_BYTES = 20_000_000  # of a body, after decompression; a longer one is cut here
KEPT_HEADERS = (
    "content-type",
    "content-language",
    "last-modified",
    "etag",
    "link",
    "refresh",
    "x-robots-tag",
    "content-disposition",
)
# Joins the names in `Page.audience`, where any one of several audiences may find the page.
AUDIENCE_SEPARATOR = "|"
_CANONICAL = re.compile(r"<([^<>]*)>[^<]*?\brel\s*=[^<;,]*?\bcanonical\b", re.IGNORECASE)


def canonical_link(headers: Mapping[str, str]) -> str:
    """As the Link header writes it. Its other links, such as preloads, change with each deploy."""
    return " ".join(_CANONICAL.findall(headers.get("link", "")))


@dataclass(frozen=True)
class Page:
    url: str
    body: bytes  # with no Content-Encoding left on it
    # Those of KEPT_HEADERS that were sent, in lower case. A repeated header is joined by "\n".
    headers: Mapping[str, str] = field(default_factory=dict)
    fetched_at: float = 0.0
    address: str = ""  # the IP address that served it
    cut: bool = False  # the body went on beyond MAX_BYTES
    audience: str = PUBLIC  # who may find it; it outlasts the login that named it
    inherited: bool = False  # `audience` is only that of the pages that lead to it
    login: str = ""  # the `login_id` of the login that it was fetched with
    # What a browser or OCR made of the body: the DOM of an HTML page, or the text of a PDF.
    extracted: str | None = None
    drawn_from: tuple[str, ...] = ()  # the URLs that answered the browser, its own first
    canonical_link: str = ""  # as noted when it was stored, so that its digest never changes

    @property
    def id(self) -> str:
        return urls.page_id(self.url)

    def with_canonical_link(self) -> "Page":
        return replace(self, canonical_link=canonical_link(self.headers))

    def digest(self) -> str:
        """Equal for two visits that would give the same document."""
        meaningful = [
            self.headers.get(name) for name in ("content-type", "x-robots-tag", "refresh")
        ]
        meaningful += filter(None, [self.canonical_link, self.headers.get("content-disposition")])
        return hashlib.sha256(repr(meaningful).encode() + self.body).hexdigest()[:16]
