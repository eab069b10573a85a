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
_NUMBERED = re.compile(r"(?P<stem>[a-z]*)[-_]?(?P<number>[1-9]\d{0,2})")  # a version, or an item
_MONTH = re.compile(r"/(?:0[1-9]|1[0-2])(?:/|$)")  # after a year, as in an archive of uploads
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
            if labelled := _label(name, rest):
                label, stem = labelled
                places[Place(parent, stem)][label].setdefault(rest, []).append(page)
    _add_unmarked(places, pages)
    for place in sorted(places):
        if len(places[place]) > 1 and (folders := _editions(places[place])):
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


def _label(name: str, rest: str) -> tuple[str, str] | None:
    """A folder's label, and what is left of its name."""
    found = marks.find(name)
    if len(found) == 1 and not (found[0].scheme is marks.Scheme.YEAR and _MONTH.match(rest)):
        return found[0].label, "" if found[0].label == name else marks.without(name)
    numbered = None if found else _NUMBERED.fullmatch(name)
    return (numbered["number"], numbered["stem"]) if numbered else None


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


def _editions(folders: dict[str, Folder]) -> dict[str, Folder]:
    """Those of some sibling folders that are editions of each other."""
    if sum(label.isdigit() and not _is_marked(label) for label in folders) > _MOST_NUMBERED:
        return {}
    by_rest: dict[str, dict[str, Page]] = defaultdict(dict)
    for label, folder in folders.items():
        for rest, pages in folder.items():
            # Posts of one name in two years' folders make an archive, and no editions.
            if not (marks.is_year(label) and _is_of_an_archive(pages[0])):
                by_rest[rest][label] = pages[0]
    editions = set(_with_twins(folders, by_rest))
    if not (numbered := [label for label in editions if marks.newness(label)]):
        return {}
    if "" in editions:
        # A site's own "About" beside those of its years does not make it one of them.
        newest = folders[max(numbered, key=marks.newness)]
        usual = {rest for rest in newest if len(by_rest[rest].keys() - {""}) > 1}
        if len(usual & folders[""].keys()) * 2 < len(usual):
            editions.remove("")
    if len(editions) < 2:
        return {}
    # Once that is what these folders are, so is one that has kept no page's name.
    schemes = {marks.is_year(label) for label in numbered if _is_marked(label)}
    editions |= {x for x in folders if _is_marked(x) and marks.is_year(x) in schemes}
    return {label: folder for label, folder in folders.items() if label in editions}


def _with_twins(folders: dict[str, Folder], by_rest: dict[str, dict[str, Page]]) -> Iterator[str]:
    """The less a folder's name says, the more alike its pages must be to their twins."""
    twins, alike = Counter[str](), Counter[str]()
    for rest, by_label in by_rest.items():
        if len(by_label) > 1 and rest:
            twins.update(by_label.keys())
            alike.update(_alike(by_label))
    indexes = by_rest.get("", {})
    for label, folder in folders.items():
        if marks.is_year(label):  # each year may have a new design, with new titles
            is_site = label in indexes and len(indexes) > 1 and _has_standing_pages(folder)
            is_edition = is_site or twins[label] > 0
        elif _is_marked(label) or label in _NAMES:
            is_edition = alike[label] >= max(1, twins[label] / 2) or twins[label] >= _FEWEST_TWINS
        else:
            is_edition = alike[label] >= max(_FEWEST_TWINS, twins[label] / 2)
        if is_edition:
            yield label


def _is_of_an_archive(page: Page) -> bool:
    kind = page.signals.page_kind
    return kind is PageKind.POST or (kind is PageKind.LISTING and kinds.lists_posts(page))


def _has_standing_pages(folder: Folder) -> bool:
    inside = [pages[0] for rest, pages in folder.items() if rest]
    return sum(page.signals.page_kind is PageKind.STANDING for page in inside) * 2 > len(inside)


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


def _is_marked(label: str) -> bool:
    return bool(marks.find(label))


def _subject(page: Page) -> str:
    """Chapters are numbered anew in each edition."""
    return " ".join(_DIGITS.sub(" ", marks.subject(page.title)).split())
