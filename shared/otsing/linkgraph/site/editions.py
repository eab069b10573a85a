"""Each page's edition, from the folders and the titles of its site."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from otsing.linkgraph.site import currency, edition_folders, edition_titles, marks
from otsing.linkgraph.site.edition_folders import Folder
from otsing.linkgraph.site.page import Page
from otsing.model import urls
from otsing.model.signals import MAX_OTHER_EDITIONS, Edition

Series = dict[str, list[Page]]  # by label, from the current edition


class Editions(NamedTuple):
    of_page: dict[Page, Edition]
    past: set[Page]  # events that are over, and pages that the current edition has dropped


def find(pages: Sequence[Page], now: float) -> Editions:
    series_of: dict[Page, Series] = {}
    dropped: set[Page] = set()
    for folders in edition_folders.find(pages):
        order = currency.in_order({label: _pages(each) for label, each in folders.items()}, now)
        found = list(_twins(folders, order, now))
        for series in found:
            if not any(page in series_of for page in _pages(series)):
                series_of |= dict.fromkeys(_pages(series), series)
        dropped.update(_dropped(folders, order[0], found))
    versioned = {page for page, series in series_of.items() if not any(map(marks.is_year, series))}
    for editions in edition_titles.find((page for page in pages if page not in versioned), now):
        members = _pages(editions)
        # A folder's pages agree on the current edition, so only a wider series replaces theirs.
        known = {id(each): each for page in members if (each := series_of.get(page))}.values()
        covered = {page for each in known for page in _pages(each)}
        if covered < set(members) or (len(known) > 1 and covered == set(members)):
            series = {label: editions[label] for label in currency.in_order(editions, now)}
            series_of |= dict.fromkeys(members, series)
            dropped.difference_update(members)

    distinct = {id(series): series for series in series_of.values()}.values()
    of_page = {page: edition for series in distinct for page, edition in _editions(series)}
    over = {page for page in pages if (page.facts.event_ends or now) < now}
    return Editions(of_page, over | dropped)


def _twins(folders: Mapping[str, Folder], order: list[str], now: float) -> Iterator[Series]:
    """Those of a single edition too."""
    by_key: dict[tuple[str, str], Series] = defaultdict(dict)
    for label in order:
        for rest, pages in folders[label].items():
            by_key[edition_folders.twin_key(rest, pages[0])][label] = pages
    for series in by_key.values():
        if len(series) > 1 and all(page.facts.event_ends for page in _pages(series)):
            yield {label: series[label] for label in currency.in_order(series, now)}
        elif len(series) > 1:
            yield series


def _dropped(folders: Mapping[str, Folder], current: str, found: list[Series]) -> Iterator[Page]:
    """The pages that stand for themselves, or for their series, in an older folder."""
    with_twins = {page for series in found for page in _pages(series)}
    firsts = {page for series in found for page in next(iter(series.values()))}
    newest = marks.newness(current)
    for label, folder in folders.items():
        if marks.newness(label) and (not newest or marks.newness(label) < newest):
            alone = (page for page in _pages(folder) if page in firsts or page not in with_twins)
            yield from (page for page in alone if not page.facts.event_ends)


def _editions(series: Series) -> Iterator[tuple[Page, Edition]]:
    shown = [(label, min(map(_spelling, pages))[-1]) for label, pages in series.items()]
    id = urls.page_id(shown[0][1])[:16]
    for place, (label, pages) in enumerate(series.items()):
        others = tuple(islice((x for x in shown if x[0] != label), MAX_OTHER_EDITIONS))
        for page in pages:
            yield page, Edition(id, label, place, others)


def _spelling(page: Page) -> tuple[bool, int, str]:
    """Sorts the URLs of one page from that which is best listed."""
    return page.facts.canonical != page.url, len(page.url), page.url


def _pages(by_name: Mapping[str, list[Page]]) -> list[Page]:
    return [page for pages in by_name.values() for page in pages]
