"""Pages whose titles are the same but for a year or a version, wherever in the site they are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from otsing.linkgraph.site import marks, sketches
from otsing.linkgraph.site.marks import Mark, Scheme
from otsing.linkgraph.site.page import Page
from otsing.model.signals import PageKind

_ITEM_NUMBER = re.compile(r"(?<!\d)\d{3,5}(?!\d)")
_UNIT = re.compile(r"[ _-]?[a-z]{1,3}\b")  # after a size, as in "Hose 2.5 m"
_RELEASE = re.compile(r"release|changelog|changes|what.?s.?new", re.IGNORECASE)
_ALIKE = 0.5  # the similarity of two versions' texts; each release's notes say something else


class _Marked(NamedTuple):
    page: Page
    label: str
    scheme: Scheme


def find(pages: Iterable[Page], now: float) -> Iterator[dict[str, list[Page]]]:
    """Each set of editions, by their labels. That of a page with no mark is empty."""
    standing = [page for page in pages if page.signals.page_kind is PageKind.STANDING]
    numbered = {around for page in standing for around in _around_item_numbers(page)}
    by_subject: dict[str, list[Page]] = defaultdict(list)
    by_slug: dict[str, list[Page]] = defaultdict(list)  # those with no mark
    for page in standing:
        by_subject[marks.subject(page.title)].append(page)
        if not _mark(page, numbered):
            by_slug[_slug(page)].append(page)
    last_year = datetime.fromtimestamp(now, UTC).year - 1
    for subject, namesakes in by_subject.items():
        if len(namesakes) > 1 and any(map(str.isalpha, subject)):
            for editions in _series(namesakes, numbered):
                yield _with_retitled_home(editions, by_slug, last_year)


def _with_retitled_home(
    editions: dict[str, list[Page]], by_slug: Mapping[str, list[Page]], last_year: int
) -> dict[str, list[Page]]:
    """An archive's `2024/term-dates` are those of the one other `term-dates`, however titled."""
    newest = max(editions, key=marks.newness)
    homes = by_slug.get(_slug(editions[newest][0]), [])
    is_archive = marks.is_year(newest) and marks.newness(newest)[0] <= last_year
    if is_archive and "" not in editions and len({page.address for page in homes}) == 1:
        return {"": homes, **editions}
    return editions


def _series(pages: Sequence[Page], numbered: set[int]) -> Iterator[dict[str, list[Page]]]:
    found = {page: _mark(page, numbered) for page in pages}
    marked = _with_days([each for each in found.values() if each])
    unmarked: dict[str, list[Page]] = defaultdict(list)
    for page in pages:
        if not found[page] and page.title == marks.without(page.title):
            unmarked[page.address].append(page)
    for scheme in Scheme:
        clusters = _clusters([each for each in marked if each.scheme is scheme])
        for cluster in clusters:
            own = unmarked.get(_pattern(cluster[0].page), [])
            if not own and len(clusters) == len(unmarked) == 1:
                own = [x for [*same] in unmarked.values() for x in same if _is_home(x, cluster)]
            editions: dict[str, list[Page]] = {"": own} if own else {}
            for each in cluster:
                editions.setdefault(each.label, []).append(each.page)
            if scheme is Scheme.VERSION:
                editions = _versions_of_one_text(editions)
            if len(editions) > 1:
                yield editions


def _mark(page: Page, numbered: set[int]) -> _Marked | None:
    """The mark in its title or else its address. An event with none goes by its year."""
    host = page.address.partition("/")[0]
    address = page.address.removeprefix(host) if marks.is_ip_address(host) else page.address
    for text in (page.title, address, page.facts.title):
        for mark in reversed(marks.find(text)):
            if hash((text[: mark.start], text[mark.end :])) in numbered:
                return None
            if mark.scheme is Scheme.YEAR or _is_version(mark, text):
                return _Marked(page, mark.label, mark.scheme)
    return _Marked(page, _day(page)[:4], Scheme.YEAR) if page.facts.event_ends else None


def _is_version(mark: Mark, text: str) -> bool:
    """Not a section's number, which comes first, and not a size."""
    return mark.start > 0 and not _UNIT.match(text, mark.end)


def _around_item_numbers(page: Page) -> Iterator[int]:
    """Where a number that is no year stands. 2019 in the same place is an item's number too."""
    for text in (page.title, page.address):
        for number in _ITEM_NUMBER.finditer(text):
            if not marks.find(number[0]):
                yield hash((text[: number.start()], text[number.end() :]))


def _with_days(marked: list[_Marked]) -> list[_Marked]:
    """Events go by their days where one year has several."""
    days = {(each.label, _day(each.page)) for each in marked if each.page.facts.event_ends}
    if len(days) == len(dict(days)):
        return marked
    return [x._replace(label=_day(x.page)) if x.page.facts.event_ends else x for x in marked]


def _clusters(marked: list[_Marked]) -> list[list[_Marked]]:
    """All as one, unless two pages have one label, as two faculties' "Fees 2027" do."""
    if _has_one_page_a_label(marked):
        return [marked] if marked else []
    by_pattern: dict[str, list[_Marked]] = defaultdict(list)
    for each in marked:
        by_pattern[_pattern(each.page)].append(each)
    return [cluster for cluster in by_pattern.values() if _has_one_page_a_label(cluster)]


def _has_one_page_a_label(marked: Iterable[_Marked]) -> bool:
    """A page's exact copies at other addresses are that page."""
    pages = {(each.label, each.page.text.own_hash, each.page.facts.figures) for each in marked}
    return max(Counter(label for label, *_ in pages).values(), default=0) <= 1


def _is_home(page: Page, cluster: Sequence[_Marked]) -> bool:
    """Whether a page elsewhere in the site is the standing edition of these."""
    return any(marks.find(each.page.title) or _slug(each.page) == _slug(page) for each in cluster)


def _versions_of_one_text(editions: dict[str, list[Page]]) -> dict[str, list[Page]]:
    labels = sorted(editions, key=marks.newness)
    pairs = pairwise(labels)
    kept = {x for pair in pairs if _is_revision(*(editions[x][0] for x in pair)) for x in pair}
    return {label: editions[label] for label in labels if label in kept}


def _is_revision(page: Page, other: Page) -> bool:
    if _RELEASE.search(f"{page.title} {page.address}"):
        return False
    if page.address.partition("?")[0] == other.address.partition("?")[0]:
        return True
    is_alike = sketches.similarity(page.facts.sketch, other.facts.sketch) >= _ALIKE
    return is_alike and page.text.own >= page.text.template


def _pattern(page: Page) -> str:
    """Its address without marks, and without the folders and parameters that held them."""
    path, _, query = page.address.partition("?")
    names = filter(None, map(marks.without, path.split("/")))
    parameters = [each for each in query.split("&") if each and not marks.find(f"?{each}")]
    return "/".join(names) + ("?" + "&".join(parameters) if parameters else "")


def _slug(page: Page) -> str:
    return _pattern(page).rpartition("/")[2]


def _day(page: Page) -> str:
    return datetime.fromtimestamp(page.facts.event_ends or 0, UTC).date().isoformat()
