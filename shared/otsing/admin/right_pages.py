"""Queries whose right pages are known, judged by the list that a visitor gets.

Those of a file are judged on demand. Those that are marked in the console are kept with the best
place that each has had, so that a fall shows.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from otsing.admin import curation, settings_store, trial_search
from otsing.admin.installation import Installation, Tick, no_tick
from otsing.evaluation import judged_queries, places
from otsing.evaluation.collection import some
from otsing.evaluation.places import LISTED, Lists, Move, Place
from otsing.frontier import spellings
from otsing.model.errors import IndexDown, OtsingError
from otsing.model.row import IndexKey, Row
from otsing.model.settings import Settings
from otsing.search.limits import MAX_CHARACTERS
from otsing.storage import control
from otsing.storage.rows import Change

MAX_MARKED = 300  # queries
MAX_RIGHT_PAGES = 20  # of one marked query

_NAMED = 5


@dataclass(frozen=True)
class Judged:
    right_pages: Mapping[str, Sequence[str]]  # by query, with the pages that they redirect to
    lists: Lists
    notices: list[str]

    def places_in(self, lists: Lists) -> dict[str, Place]:
        """Of the queries that these lists have."""
        right = self.right_pages.items()
        return {query: places.place(lists[query], urls) for query, urls in right if query in lists}

    def moves_since(self, earlier: Lists) -> list[Move]:
        """The greatest fall first, and the greatest rise last."""
        before, now = self.places_in(earlier), self.places_in(self.lists)
        moves = [Move(query, was, now[query]) for query, was in before.items() if was != now[query]]
        return sorted(moves, key=lambda x: places.reciprocal(x.now) - places.reciprocal(x.before))


@dataclass(frozen=True)
class MarkedQuery(Row):
    kind = "marked-query"
    PARTITION = "marked queries"

    query: str
    urls: tuple[str, ...]  # any one of them is right
    place: Place = None  # at the last check
    best: Place = None  # since it was marked, or since a fall was accepted

    @property
    def move(self) -> Move:
        return Move(self.query, self.best, self.place)

    def index_key(self) -> IndexKey:
        return IndexKey(self.PARTITION, _id(self.query))


def judge_file(
    installation: Installation,
    path: Path,
    encoding: str | None,
    stage: Callable[[int], Tick],
) -> Judged:
    """`stage` is told the number of queries, and its result is called after each."""
    right_pages, notices = judged_queries.read(path, encoding)
    rows = installation.connections(index=False).rows
    state, file = control.read(rows), installation.from_file
    if file and (tried := settings_store.previewed(rows, state.saved, file)) != state.saved:
        state = replace(state, saved=tried)
        notices.append("This is with the settings file's changes, which are not in force yet.")
    judged = _judge(installation, right_pages, state.settings, stage(len(right_pages)))
    return replace(judged, notices=notices + judged.notices)


def marked(installation: Installation) -> list[MarkedQuery]:
    rows = installation.connections(index=False).rows
    return sorted(rows.walk(MarkedQuery, MarkedQuery.PARTITION), key=lambda x: x.query.casefold())


def marks_of(installation: Installation, query: str) -> MarkedQuery | None:
    return installation.connections(index=False).rows.get(MarkedQuery, _id(query))


def mark(installation: Installation, query: str, url: str, *, is_right: bool) -> None:
    """Make a page one of the query's right ones, or no longer one."""
    if not 0 < len(query) <= MAX_CHARACTERS:
        raise OtsingError(f"A query has 1 to {MAX_CHARACTERS:,} characters.")
    old = marks_of(installation, query)
    if is_right and old and len(old.urls) >= MAX_RIGHT_PAGES:
        raise OtsingError(f"A query may have {MAX_RIGHT_PAGES} right pages; unmark one first.")
    if is_right and not old and len(marked(installation)) >= MAX_MARKED:
        raise OtsingError(f"{MAX_MARKED} queries have a right page already; unmark one first.")

    def change(old: MarkedQuery | None) -> MarkedQuery | None:
        urls = [each for each in (old.urls if old else ()) if each != url] + [url] * is_right
        return MarkedQuery(query, tuple(urls)) if urls else None

    if new := installation.connections().rows.change(MarkedQuery, _id(query), change):
        check(installation, [new])


def accept(installation: Installation, query: str) -> None:
    """Take the query's present place as the one to keep."""
    rows = installation.connections(index=False).rows
    rows.change(MarkedQuery, _id(query), lambda old: old and replace(old, best=old.place))


def falls(queries: Iterable[MarkedQuery]) -> list[Move]:
    return [each.move for each in queries if each.move.is_fall]


def told(fell: Sequence[Move]) -> list[str]:
    more = f", and {len(fell) - _NAMED:,} more" if fell[_NAMED:] else ""
    return [f"The right page fell for {', '.join(map(str, fell[:_NAMED]))}{more}."] if fell else []


def notices(installation: Installation) -> list[str]:
    """For the end of a command that may have changed the results: which right pages do not show."""
    idle = curation.notices(installation.connections(index=False).rows)
    try:
        return idle + told(falls(check(installation, marked(installation))))
    except IndexDown:
        return [*idle, "The marked queries were not run again, since OpenSearch does not answer."]


def check(installation: Installation, queries: Sequence[MarkedQuery]) -> list[MarkedQuery]:
    """Run marked queries again, and return them with their new places."""
    if not queries:
        return []
    judged = _judge(installation, {each.query: each.urls for each in queries})
    now = judged.places_in(judged.lists)

    def placed(checked: MarkedQuery) -> Change[MarkedQuery]:
        def change(old: MarkedQuery | None) -> MarkedQuery | None:
            if not old or old.urls != checked.urls:  # it was marked anew meanwhile
                return old
            place = now[checked.query]
            return replace(old, place=place, best=max(old.best, place, key=places.reciprocal))

        return change

    changes = {_id(each.query): placed(each) for each in queries}
    changed = installation.connections().rows.change_many(MarkedQuery, changes)
    return [each for id in changes if (each := changed[id])]


def _judge(
    installation: Installation,
    right_pages: Mapping[str, Sequence[str]],
    settings: Settings | None = None,
    tick: Tick = no_tick,
) -> Judged:
    named = {url for urls in right_pages.values() for url in urls if not url.startswith("/")}
    stored = spellings.stored_pages(installation.connections().rows, named)
    notices = []
    if absent := sorted(named - stored.keys()):
        notices.append(f"Named as right, but not among the crawled pages: {some(absent)}.")
    search = trial_search.searching(installation, settings)
    lists: dict[str, list[str]] = {}
    for query in right_pages:
        try:
            lists[query] = [result.url for result in search(query, LISTED).results]
        except IndexDown:
            raise
        except OtsingError as refusal:
            lists[query] = []
            notices.append(f"A visitor's “{query[:100]}” is refused: {refusal}")
        tick()
    followed = {
        query: [*urls, *(stored[url] for url in urls if url in stored)]
        for query, urls in right_pages.items()
    }
    return Judged(followed, lists, notices)


def _id(query: str) -> str:
    return hashlib.sha256(" ".join(query.casefold().split()).encode()).hexdigest()[:32]
