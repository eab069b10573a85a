"""A site's links to itself that are marked rel=nofollow: followed, or else counted."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from otsing.frontier import scope
from otsing.model import media, urls
from otsing.model.document import Link, ParsedDocument
from otsing.model.row import Row
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord
from otsing.storage.rows import Rows

MAX_COUNTED = 1000

_ID = "main"
_CHECK_SECONDS = 60  # between two looks at whether a full list has room again


@dataclass(frozen=True)
class Unfollowed(Row):
    kind = "unfollowed"

    ids: tuple[str, ...] = ()  # of URLs that had no row when such a link was seen
    noted_at: float = 0


def obeyed(settings: Settings, document: ParsedDocument) -> ParsedDocument:
    """The document as the robot takes it. A nofollow for the whole page always holds."""
    if settings.crawl.follow_nofollow:
        own = set(_marked(document))
        links = tuple(x._replace(follow=True) if x in own else x for x in document.links)
        document = replace(document, links=links)
    return document.for_robot(settings.robot.name)


def note(rows: Rows, settings: Settings, documents: Iterable[ParsedDocument], now: float) -> None:
    """Call it once the documents' other links have been admitted."""
    linked = {
        link.url
        for document in documents
        if "nofollow" not in document.directives.addressed_to(settings.robot.name)
        for link in _marked(document)
        if media.is_worth_fetching(link.url) and not scope.is_excluded(settings.scope, link.url)
    }
    if not linked:
        return
    seen = rows.get(Unfollowed, _ID) or Unfollowed()
    is_full = len(seen.ids) >= MAX_COUNTED
    if is_full and abs(now - seen.noted_at) < _CHECK_SECONDS:
        return
    outdated = set(seen.ids) - _unknown(rows, seen.ids) if is_full else set()
    new = _unknown(rows, set(map(urls.page_id, linked)).difference(seen.ids))

    def change(old: Unfollowed | None) -> Unfollowed:
        ids = {*(old.ids if old else ()), *new} - outdated
        return Unfollowed(tuple(sorted(ids)[:MAX_COUNTED]), now)

    if new or is_full:
        rows.change(Unfollowed, _ID, change)


def count(rows: Rows) -> tuple[int, bool]:
    """How many URLs only such links lead to, and whether there may be more."""
    ids = (rows.get(Unfollowed, _ID) or Unfollowed()).ids
    return len(_unknown(rows, ids)), len(ids) >= MAX_COUNTED


def _marked(document: ParsedDocument) -> Iterator[Link]:
    for link in document.links:
        if not link.follow and urls.site(urls.host(link.url)) == urls.site(urls.host(document.url)):
            yield link


def _unknown(rows: Rows, ids: Collection[str]) -> set[str]:
    return set(ids) - rows.get_many(UrlRecord, ids).keys()
