"""Whether a page stands, is one day's post, or only lists others."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from otsing.linkgraph.site import deploys
from otsing.linkgraph.site.page import Menu, Page
from otsing.linkgraph.site.posts import Dated
from otsing.model.signals import PageKind

_INTRODUCTION = 80  # characters of its own that any listing may have
_LONG_INTRODUCTION = 400  # and one whose address or neighbours say that it is one
_FEWEST_ITEMS = 3  # of a list with no excerpts
_FEWEST_NEIGHBOURS = 3  # pages of one kind, by which the rest of their folder is judged
# An address that ends in a page's number, with or without a word for "page" before it.
_PAGE_NUMBER = re.compile(r"(?:[?&][\w\[\]]+=|/[^\W\d]*[-_]?)\d{1,6}$")
_TOP_FOLDER = re.compile(r"[^/]+(?:/[a-z]{2}(?:-\w+)?)?/[^/\d?]+")  # perhaps in a language's
_TERM = re.compile(r"[/?&](?:tags?|tagged|labels?|categor(?:y|ies)|authors?|taxonomy/term)[/=].")


def of_pages(pages: Sequence[Page]) -> dict[Page, PageKind]:
    """Of one site. A page's content comes first, then its neighbours, and last the menus."""
    by_address = {page.address: page for page in pages}
    sizes = Counter(map(_folder, pages))
    dated = set(_of_one_day(pages, sizes))
    later = {page for page in pages if _continues(page, by_address)}
    kinds = {page: _by_content(page, page in later, page in dated) for page in pages}

    counts = Counter((_folder(page), kind) for page, kind in kinds.items())
    usual = {
        folder: kind
        for (folder, kind), count in counts.items()
        if "/" in folder and count >= _FEWEST_NEIGHBOURS and count * 2 > sizes[folder]
    }
    marks_menus = any(page.best_menu > Menu.REPEATED for page in pages)
    for page, kind in kinds.items():
        if kind is PageKind.STANDING:
            kinds[page] = _by_neighbours(page, usual.get(_folder(page)))
        if page not in later and _is_prominent(page, kinds[page], marks_menus):
            kinds[page] = PageKind.STANDING
    return kinds


def lists_posts(page: Page) -> bool:
    return page.text.listed_posts * 2 > page.text.listed_pages


def _of_one_day(pages: Sequence[Page], folder_sizes: Mapping[str, int]) -> Iterator[Page]:
    """A date that a whole folder shows is a conference's, and one that many declare a build's."""
    declared = [page.facts.published for page in pages if page.facts.dated == Dated.DECLARED]
    built_at = deploys.times(declared, len(pages))
    days = Counter((_folder(page), page.facts.published) for page in pages)
    for page in pages:
        facts, sharing = page.facts, days[_folder(page), page.facts.published]
        is_banner = sharing >= _FEWEST_NEIGHBOURS and sharing * 2 > folder_sizes[_folder(page)]
        is_built = facts.dated == Dated.DECLARED and facts.published in built_at
        if facts.dated and not (is_built or (facts.dated == Dated.SHOWN and is_banner)):
            yield page


def _by_content(page: Page, continues: bool, is_dated: bool) -> PageKind:
    facts, text = page.facts, page.text
    is_list = text.quotes > 0 or text.listed_pages >= _FEWEST_ITEMS
    if is_dated and not (is_list and text.prose <= _INTRODUCTION):  # or the date is an item's
        return PageKind.POST
    if facts.is_file or text.prose > max(_INTRODUCTION, text.quoted / 2, text.listed / 4):
        return PageKind.STANDING
    if is_list and (continues or lists_posts(page)):
        return PageKind.LISTING
    # A table of contents has no excerpts, and a section's index is the home of what it lists.
    return PageKind.LISTING if text.quotes and not _is_index(page) else PageKind.STANDING


def _by_neighbours(page: Page, usual: PageKind | None) -> PageKind:
    """For a tag's page with one title and no excerpt, or a post whose date does not show."""
    facts, text = page.facts, page.text
    if facts.is_file or facts.event_ends or _is_index(page):
        return PageKind.STANDING
    if usual is PageKind.POST and facts.published:
        return PageKind.POST
    is_short = text.prose <= max(_LONG_INTRODUCTION, text.listed)
    is_list = _TERM.search(page.address) or (usual is PageKind.LISTING and text.listed_pages)
    return PageKind.LISTING if is_list and is_short else PageKind.STANDING


def _is_prominent(page: Page, kind: PageKind, site_marks_menus: bool) -> bool:
    """Whether the site leads to it as to a standing page. "Recent posts" and tags are no menu."""
    menu, dated = page.best_menu, page.facts.dated
    if page.signals.clicks == 0:
        return True
    if kind is PageKind.POST:
        needed = Menu.MAIN if dated == Dated.BOTH else Menu.LOCAL
        return dated != Dated.IN_ADDRESS and menu >= needed
    if menu is Menu.MAIN:
        return True
    is_archive = lists_posts(page) and not _TOP_FOLDER.fullmatch(page.address)
    return not is_archive and menu >= (Menu.LOCAL if site_marks_menus else Menu.REPEATED)


def _continues(page: Page, by_address: Mapping[str, Page]) -> bool:
    """Whether it is page 2, or a later one, of a page with the same heading."""
    if not (number := _PAGE_NUMBER.search(page.address)) or page.signals.clicks == 0:
        return False
    stem = page.address[: number.start()]
    firsts = (by_address.get(address) for address in (stem, stem.rpartition("/")[0]))
    return any(first and first.facts.heading == page.facts.heading for first in firsts)


def _is_index(page: Page) -> bool:
    return page.text.listed_children * 2 > page.text.listed_pages


def _folder(page: Page) -> str:
    return page.address.partition("?")[0].rpartition("/")[0]
