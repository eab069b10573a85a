"""The parsed document: all that the later stages need of a page. Its fields are stored."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from otsing.model import media

if TYPE_CHECKING:
    from otsing.model.page import Page

# Raise it when a parser would give another result. Stored pages are then parsed again in the
# background, and content that was rejected gets another try.
PARSER_VERSION = 3
EVERY_ROBOT = "*"
PUBLIC = "public"  # the audience that everyone is in

FILETYPES = ("html", "txt", *media.FILETYPES)  # the values of `Content.filetype`

# A number, a keyword, or a date in ISO 8601: a day alone, or with the time as the page gives it.
FieldValue = float | str

# Directives that take a value, which follows these words in `Directives`.
MAX_SNIPPET = "max-snippet:"  # a number above 0
UNAVAILABLE_AFTER = "unavailable_after:"  # a time in ISO 8601


class Rejection(StrEnum):
    """Why a fetched page is not kept. The values are stored, and shown by `status` and `why`."""

    NOINDEX = "noindex"
    REFRESH = "redirect by refresh"
    SITEMAP = "sitemap or feed"
    ERROR_PAGE = "error page sent as 200"
    PARKED = "parked domain"
    UNSUPPORTED = "unsupported content"
    UNREADABLE = "unreadable content"  # damaged
    LOCKED = "locked by a password"
    OVERSIZED = "file too large to read"  # as sent, unpacked, or in time or memory


class Need(StrEnum):
    """What it would take to read all of a kept page. The values are stored."""

    OCR = "ocr"  # a PDF has pages that are only pictures
    RENDER = "render"  # the HTML is an empty shell, which its scripts fill


class Truncation(StrEnum):
    """A limit that a page went past. What came before the limit is kept."""

    SIZE = "too large"
    TAGS = "too many tags"
    TANGLE = "markup too tangled"
    TEXT = "too much text"
    LINKS = "too many links"
    PDF_PAGES = "too many PDF pages"
    PDF_EFFORT = "PDF too costly to read"
    EFFORT = "file too costly to read"
    OCR_PAGES = "too many scanned pages"
    OCR_EFFORT = "scan too costly to read"


class Link(NamedTuple):
    url: str  # in its kept form
    text: str = ""
    follow: bool = True  # False under rel=nofollow, or a nofollow for the whole page
    sitemap: bool = False  # the target is a sitemap or a feed
    modified: float | None = None  # when a sitemap or feed says that the target last changed
    in_menu: bool = False  # the markup puts it in a menu; a pager or a breadcrumb trail is none


class Passage(NamedTuple):
    """A stretch of `Content.main_text` under one heading. `model.passages` cuts them."""

    start: int  # an offset in characters, as is `end`
    end: int
    heading: str = ""  # the nearest heading above that has a fragment, else the nearest
    fragment: str = ""  # leads to that heading; empty if only the page's own URL does
    quotable: bool = True  # False under `data-nosnippet`
    opens_with_heading: bool = False  # its first line is a heading


@dataclass(frozen=True)
class Content:
    """What a kept page says. Every string is plain text."""

    title: str = ""
    description: str = ""
    headings: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()  # as the page or file declares them
    main_text: str = ""  # blocks are parted by "\n", and the cells of a file's table by "\t"
    passages: tuple[Passage, ...] = ()  # in order; only white space lies outside them
    other_text: str = ""  # the rest of the visible text: menus, asides, footers
    quotable_other: int | None = None  # its first so many characters may be quoted; None: all
    declared_language: str | None = None  # the primary subtag that the markup or header gives
    modified: datetime | None = None  # Last-Modified, else `changed`, else `published`
    published: datetime | None = None  # as the page gives it; never a change's or a build's
    changed: datetime | None = None  # as the page gives it
    types: tuple[str, ...] = ()  # its schema.org and Open Graph types, in lower case
    event_ends: datetime | None = None  # if it is about one event
    type: str | None = None  # schema.org's name for its subject, as "Course"
    image: str | None = None  # the URL of its picture
    # Each field of the settings that it has, with its distinct values.
    fields: tuple[tuple[str, tuple[FieldValue, ...]], ...] = ()
    alternates: tuple[tuple[str, str], ...] = ()  # each translation's hreflang code and URL
    filetype: str = "html"  # one of FILETYPES
    canonical: str | None = None
    title_is_guess: bool = False  # a file has no title or heading, so link text may name it better
    metatags: tuple[tuple[str, str], ...] = ()  # each meta tag's name, once, and its content

    # Set by `ParsedDocument.for_robot`.
    noarchive: bool = False
    nosnippet: bool = False
    max_snippet: int | None = None  # characters, at least 1
    unavailable_after: datetime | None = None  # from then on, the page is in no results

    @property
    def own_date(self) -> datetime | None:
        """The date that results show. Unlike `modified`, no deploy moves it."""
        return self.published or self.changed

    @property
    def quotable_other_text(self) -> str:
        return self.other_text[: self.quotable_other]


@dataclass(frozen=True)
class Directives:
    """What a page's meta robots tags and X-Robots-Tag ask."""

    pairs: frozenset[tuple[str, str]] = frozenset()  # a robot's name, and a word such as noindex

    def addressed_to(self, robot_name: str) -> set[str]:
        return {word for name, word in self.pairs if name in (EVERY_ROBOT, robot_name.lower())}

    def __or__(self, other: "Directives") -> "Directives":
        return Directives(self.pairs | other.pairs)


@dataclass(frozen=True)
class ParsedDocument:
    content: Content = Content()
    links: tuple[Link, ...] = ()  # in page order
    rejection: Rejection | None = None
    redirect: str | None = None  # where a refresh leads
    truncations: tuple[Truncation, ...] = ()
    needs: tuple[Need, ...] = ()
    directives: Directives = Directives()  # for all robots, so that a new name needs no parsing
    unread_fields: tuple[tuple[str, str], ...] = ()  # a name, and a text that is not of its type
    properties: tuple[tuple[str, str], ...] = ()  # each path in its JSON-LD, and a value there

    # The page that it was parsed from.
    url: str = ""
    digest: str = ""
    fetched_at: float = 0
    size: int = 0  # bytes, uncompressed
    address: str = ""  # the IP address that served it
    audience: str = PUBLIC
    extracted: bool = False  # a browser or OCR had been through it
    extracted_digest: str = ""  # of what that gave, since a page may be rendered more than once
    drawn_from: tuple[str, ...] = ()  # the URLs whose responses a rendered page's text came from

    settings_digest: str = ""  # of the `ParseSettings` that it was parsed under

    @property
    def text(self) -> str:
        return "\n".join((self.content.title, self.content.main_text, self.content.other_text))

    def is_of(self, page: "Page") -> bool:
        """Whether it was parsed from the page as that is now."""
        made_from = (self.digest, self.extracted_digest, self.drawn_from, self.audience)
        return made_from == (
            page.digest(),
            digest_of_extracted(page),
            page.drawn_from,
            page.audience,
        )

    def for_robot(self, name: str) -> "ParsedDocument":
        """The document with its directives to that robot obeyed. The strictest value wins."""
        asked = self.directives.addressed_to(name)
        if not asked or self.rejection:  # a sitemap is read even when sent with noindex, nofollow
            return self
        content, links = self.content, self.links
        return replace(
            self,
            content=replace(
                content,
                noarchive="noarchive" in asked,
                nosnippet="nosnippet" in asked,
                max_snippet=min(map(int, _values(asked, MAX_SNIPPET)), default=None),
                unavailable_after=min(
                    map(datetime.fromisoformat, _values(asked, UNAVAILABLE_AFTER)), default=None
                ),
            ),
            links=tuple(x._replace(follow=False) for x in links) if "nofollow" in asked else links,
            rejection=Rejection.NOINDEX if "noindex" in asked else None,
        )


def _values(words: set[str], directive: str) -> list[str]:
    return [word.removeprefix(directive) for word in words if word.startswith(directive)]


def digest_of_extracted(page: "Page") -> str:
    if page.extracted is None:
        return ""
    return sha256(page.extracted.encode(errors="replace")).hexdigest()[:16]
