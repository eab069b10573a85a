"""A page as the rules see it: its own facts, and what SQL has counted about it."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from otsing.linkgraph.site import marks
from otsing.linkgraph.site.facts import Facts
from otsing.model.signals import Signals


class Menu(IntEnum):
    """How surely a link is in a menu."""

    NONE = 0
    REPEATED = 1  # most pages have it, but no markup calls it a menu
    LOCAL = 2  # the markup does, on a few pages
    SECTION = 3  # on a tenth of the site's pages
    MAIN = 4  # on the front page, or on most pages


class Text(NamedTuple):
    """The main text, with sizes in characters."""

    template: int = 0
    own: int = 0  # all but the template
    own_hash: int = 0
    prose: int = 0  # of `own`, what neither links to other pages nor repeats them
    quoted: int = 0  # of `own`, what repeats the pages that its headlines link to
    quotes: int = 0  # blocks that repeat them, with any that are now in the template
    listed: int = 0  # the size of the lines that are links to pages
    listed_pages: int = 0
    listed_posts: int = 0
    listed_children: int = 0  # pages in its own folder


@dataclass(slots=True, eq=False)
class Page:
    url: str
    facts: Facts = field(default_factory=Facts)
    text: Text = field(default_factory=Text)
    menu: dict[str, Menu] = field(default_factory=dict)  # by the text of each link to it
    nearer_links: int = 0  # to it, from pages that are nearer to the front page
    signals: Signals = field(default_factory=Signals)  # as concluded so far
    address: str = field(init=False)

    def __post_init__(self) -> None:
        self.address = marks.address(self.url)

    @property
    def best_menu(self) -> Menu:
        return max(self.menu.values(), default=Menu.NONE)

    @property
    def title(self) -> str:
        """Without what the site repeats in its titles."""
        title = self.facts.title.removeprefix(self.signals.title_prefix)
        return title.removesuffix(self.signals.title_suffix)
