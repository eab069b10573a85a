"""What site analysis knows of a page, kept under the page's id."""

from dataclasses import dataclass
from enum import StrEnum

from otsing.model.row import Row

MAX_CLICKS = 5  # a page that is further from the front page counts as this far
MAX_OTHER_EDITIONS = 12


@dataclass(frozen=True)
class Anchor:
    """One distinct text of the links to a page."""

    text: str
    sites: int = 0  # other sites that use it, each once, in coarse steps
    inside: int = 0  # links within the same site that use it, in coarse steps
    in_menu: bool = False  # these are the words of the site's menu for the page


class PageKind(StrEnum):
    STANDING = "standing"
    POST = "post"  # it is of one day, as news and blog entries are
    LISTING = "listing"  # it only repeats other pages, as a tag's or a month's page does


@dataclass(frozen=True)
class Edition:
    """The page's place among those that are the same page for another year or version."""

    series: str  # the same for all of them
    label: str  # as the site writes it: "2027-28", "v1.7", "latest"; empty if it has none
    place: int = 0  # 0 is the current edition, then the others from the newest
    others: tuple[tuple[str, str], ...] = ()  # the label and URL of each, in the order of `place`


@dataclass(frozen=True)
class Group:
    """The page's place among its true duplicates."""

    id: str
    place: int = 0  # 0 is the page that stands for the group; all after the third are 3
    shown: str = ""  # that page's URL


@dataclass(frozen=True)
class Signals(Row):
    kind = "signals"

    rank: int = 0  # PageRank in coarse steps; 0 is a page that nothing links to
    sites: int = 0  # other sites that link here, in coarse steps
    anchors: tuple[Anchor, ...] = ()  # the weightiest first

    clicks: int | None = None  # from its site's front page; None if its site has no link to it
    in_menu: bool = False  # a menu of its site leads to it
    page_kind: PageKind = PageKind.STANDING
    edition: Edition | None = None
    is_past: bool = False  # an event that is over, or a page that only an old edition has
    group: Group | None = None

    # The indexer applies these to the page's `Content`, so nothing after it needs them.
    template: tuple[int, ...] = ()  # the hashes of those of its blocks that the site repeats
    has_excerpts: bool = False  # below its headlines it repeats the pages that they link to
    title_prefix: str = ""  # what the site repeats in its titles, with the separator
    title_suffix: str = ""
    has_default_image: bool = False  # its picture is one that the site gives to many pages
    # Last-Modified is the time of a deploy, which many pages share, and so no date of this page.
    modified_by_deploy: bool = False
