"""Folders and hosts that hold the same pages for different years or versions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from otsing.linkgraph.site import currency, kinds, marks, sketches
from otsing.linkgraph.site.page import Page
from otsing.model.signals import PageKind

_NAMES = {*currency.CURRENT_NAMES, *currency.LATEST_NAMES, *currency.UNRELEASED_NAMES}
_NUMBER = re.compile(r"[1-9]\d{0,2}")  # as a folder, it may be a version or an item's number
_DIGITS = re.compile(r"\d+")
_MOST_NUMBERED = 40  # folders; more than that are items
_FEWEST_TWINS = 3  # of a folder whose name does not say that it is an edition
_ALIKE = 0.5  # the similarity of those twins' texts

Folder = dict[str, list[Page]]  # by the rest of the address, which is empty for the folder's index


class Place(NamedTuple):
    """Where some sibling folders are: `example.org/docs-1.2/` has "example.org/" and "docs"."""

    parent: str
    stem: str


def find(pages: Sequence[Page]) -> Iterator[dict[str, Folder]]:
    """Each set of such folders by their labels, the outermost first."""
    places: dict[Place, dict[str, Folder]] = defaultdict(lambda: defaultdict(dict))
    for page in pages:
        for parent, name, rest in _folders(page):
            if label := _label(name, page):
                stem = "" if label == name else marks.without(name)
                places[Place(parent, stem)][label].setdefault(rest, []).append(page)
    _add_unmarked(places, pages)
    for place in sorted(places):
        if len(folders := _with_twins(places[place])) > 1:
            yield folders


def twin_key(rest: str, page: Page) -> tuple[str, str]:
    """The same for a page's editions. A page may be retitled, but `talks/12` is another talk."""
    return rest, _subject(page) if re.search(r"\d[^/]*$", rest) else ""


def _folders(page: Page) -> Iterator[tuple[str, str, str]]:
    """The address, cut around its host and each part of its path."""
    start = 0
    for name in page.address.partition("?")[0].split("/"):
        if start or not marks.is_ip_address(name):
            yield page.address[:start], name, page.address[start + len(name) :]
        start += len(name) + 1


def _label(name: str, page: Page) -> str | None:
    found = marks.find(name)
    if len(found) == 1 and found[0].scheme is marks.Scheme.VERSION:
        return found[0].label
    if page.signals.page_kind is PageKind.POST or kinds.lists_posts(page):
        return None  # its folders are the year and the month of an archive
    return found[0].label if len(found) == 1 else name if _NUMBER.fullmatch(name) else None


def _add_unmarked(places: dict[Place, dict[str, Folder]], pages: Iterable[Page]) -> None:
    """Add the twins in folders such as `stable`, and those outside any folder, labelled ""."""
    rests = {place: set().union(*folders.values()) for place, folders in places.items()}
    for page in pages:
        for parent, name, rest in _folders(page):
            if any(map(str.isdigit, name)) and (marks.find(name) or name.isdigit()):
                continue
            for place, label, inside in (
                (Place(parent, ""), name, rest),
                (Place(parent, ""), "", f"/{name}{rest}"),
                (Place(parent, name), "", rest),
            ):
                if inside in rests.get(place, ()):
                    places[place][label].setdefault(inside, []).append(page)


def _with_twins(folders: dict[str, Folder]) -> dict[str, Folder]:
    """Those folders of which most pages that have a twin's address are that page's editions."""
    if sum(map(str.isdigit, folders)) - sum(map(_is_marked, folders)) > _MOST_NUMBERED:
        return {}
    by_rest: dict[str, dict[str, Page]] = defaultdict(dict)
    for label, folder in folders.items():
        for rest, pages in folder.items():
            by_rest[rest][label] = pages[0]
    twins, alike = Counter[str](), Counter[str]()
    for rest, by_label in by_rest.items():
        if rest and len(by_label) > 1:
            twins.update(by_label.keys())
            alike.update(_alike(by_label))
    return {
        label: folder
        for label, folder in folders.items()
        if alike[label] >= max(twins[label] / 2, _fewest_twins(label))
    }


def _alike(pages: dict[str, Page]) -> set[str]:
    """The labels of those of one address's pages that have an edition among the others."""
    labels = sorted(pages, key=lambda label: (marks.newness(label), label))
    by_subject: dict[str, list[str]] = defaultdict(list)
    for label in labels:
        by_subject[_subject(pages[label])].append(label)
    alike = {
        label
        for namesakes in by_subject.values()
        for pair in pairwise(namesakes)
        for label, other in (pair, pair[::-1])
        if _is_edition(label, pages[label], pages[other])
    }
    for one, other in pairwise(filter(_is_marked, labels)):
        if _texts_agree(pages[one], pages[other]):  # a whole edition may have been retitled
            alike |= {one, other}
    return alike


def _is_edition(label: str, page: Page, namesake: Page) -> bool:
    if _is_marked(label) or label in _NAMES:
        return True
    if label in _DIGITS.findall(page.facts.heading):
        return False  # "Building 3: floor plan"
    return _texts_agree(page, namesake)


def _texts_agree(page: Page, other: Page) -> bool:
    return sketches.similarity(page.facts.sketch, other.facts.sketch) >= _ALIKE


def _fewest_twins(label: str) -> int:
    return 1 if _is_marked(label) or label in _NAMES else _FEWEST_TWINS


def _is_marked(label: str) -> bool:
    return bool(marks.find(label))


def _subject(page: Page) -> str:
    """Chapters are numbered anew in each edition."""
    return " ".join(_DIGITS.sub(" ", marks.subject(page.title)).split())
