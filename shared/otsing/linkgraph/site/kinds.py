"""Whether a page stands, is one day's post, or only lists others."""

import re
from collections.abc import Mapping

from otsing.linkgraph.site.page import Menu, Page
from otsing.model.signals import PageKind

_INTRODUCTION = 80  # characters of its own that any listing may have
_FEWEST_ITEMS = 3  # of a list with no excerpts
# An address that ends in a page's number, with or without a word for "page" before it.
_PAGE_NUMBER = re.compile(r"(?:[?&][\w\[\]]+=|/[^\W\d]*[-_]?)\d{1,6}$")
_TOP_FOLDER = re.compile(r"[^/]+(?:/[a-z]{2}(?:-\w+)?)?/[^/\d?]+")  # perhaps in a language's


def of_page(page: Page, *, continues: bool = False, site_marks_menus: bool = True) -> PageKind:
    """`continues` says that it is a further page of another."""
    kind = _by_content(page, continues)
    if page.signals.clicks == 0 or page.best_menu >= Menu.MAIN:
        return PageKind.STANDING
    is_hub = page.best_menu is Menu.SECTION
    if page.best_menu is Menu.REPEATED and not site_marks_menus:
        # A sidebar's months and tags are on every page too, and are no hubs for that.
        is_hub = not lists_posts(page) or bool(_TOP_FOLDER.fullmatch(page.address))
    return PageKind.STANDING if kind is PageKind.LISTING and is_hub and not continues else kind


def menu_words(page: Page, kind: PageKind) -> set[str]:
    """The texts of the menus' links to a page. "Recent posts" are no menu."""
    return set(page.menu) if kind is PageKind.STANDING else set()


def continues(page: Page, by_address: Mapping[str, Page]) -> bool:
    """Whether it is page 2, or a later one, of a page with the same heading."""
    if not (number := _PAGE_NUMBER.search(page.address)):
        return False
    stem = page.address[: number.start()]
    firsts = (by_address.get(address) for address in (stem, stem.rpartition("/")[0]))
    return any(first and first.facts.heading == page.facts.heading for first in firsts)


def lists_posts(page: Page) -> bool:
    return page.text.listed_posts * 2 > page.text.listed_pages


def _by_content(page: Page, continues: bool) -> PageKind:
    text = page.text
    if page.facts.is_dated and not (text.quotes and text.prose <= _INTRODUCTION):
        return PageKind.POST
    if page.facts.is_file or text.prose > max(_INTRODUCTION, text.quoted / 2, text.listed / 4):
        return PageKind.STANDING
    is_list = text.quotes > 0 or text.listed_pages >= _FEWEST_ITEMS
    if is_list and (continues or lists_posts(page)):
        return PageKind.LISTING
    # A table of contents has no excerpts, and a section's index is the home of what it lists.
    is_index = text.listed_children * 2 > text.listed_pages
    return PageKind.LISTING if text.quotes and not is_index else PageKind.STANDING
