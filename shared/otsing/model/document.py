"""What parsing finds in a page."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class Rejection(StrEnum):
    """Why a fetched page is not kept. The values are stored, and shown by `status` and `why`."""

    NOINDEX = "noindex"
    REFRESH = "redirect by refresh"
    SITEMAP = "sitemap or feed"
    ERROR_PAGE = "error page sent as 200"
    PARKED = "parked domain"
    UNSUPPORTED = "unsupported content"
    UNREADABLE = "unreadable content"


class Truncation(StrEnum):
    """A limit that a page went past. What came before the limit is kept."""

    SIZE = "too large"
    TAGS = "too many tags"
    TANGLE = "markup too tangled"
    TEXT = "too much text"
    LINKS = "too many links"
    PDF_PAGES = "too many PDF pages"
    PDF_EFFORT = "PDF too costly to read"


class Link(NamedTuple):
    url: str  # in its kept form
    text: str = ""
    follow: bool = True  # False under rel=nofollow, or a nofollow for the whole page
    sitemap: bool = False  # the target is a sitemap or a feed
    modified: float | None = None  # when a sitemap or feed says that the target last changed


class Heading(NamedTuple):
    """A heading that a link can lead to."""

    line: int  # its place in `Content.main_text.split("\n")`
    text: str
    fragment: str


@dataclass(frozen=True)
class Survey:
    """The cheap look at a page, which is all that the robot needs."""

    links: tuple[Link, ...] = ()  # in page order
    refusal: Rejection | None = None
    redirect: str | None = None  # where a refresh leads
    text: str = ""  # the title and the visible text, untidied
    cuts: tuple[Truncation, ...] = ()


@dataclass(frozen=True)
class Content:
    """What a kept page says. Every string is plain text."""

    title: str = ""
    description: str = ""
    headings: tuple[str, ...] = ()
    main_text: str = ""  # blocks are parted by "\n"
    other_text: str = ""  # the rest of the visible text: menus, asides, footers
    declared_language: str | None = None  # the primary subtag that the markup or header gives
    modified: datetime | None = None  # Last-Modified, else the page's own date
    published: datetime | None = None  # the page's own date
    outline: tuple[Heading, ...] = ()
    alternates: tuple[tuple[str, str], ...] = ()  # each translation's hreflang code and URL
    filetype: str = "html"  # html, txt or pdf
    canonical: str | None = None
    noarchive: bool = False
    nosnippet: bool = False
