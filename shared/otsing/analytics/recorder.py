"""Writes each search, and each opening of a result, as a line of JSON in the search log."""

import json
import logging
from typing import NamedTuple

from otsing.model.clock import Clock
from otsing.storage.log import Log

FORMAT = 1
_OPENINGS_A_SECOND = 50  # from one process, and more than it can answer searches

_log = logging.getLogger(__name__)


class Search(NamedTuple):
    """All that is kept of a search."""

    id: str  # random, and of this one search. It ties an opened result to it, and is then dropped.
    query: str
    results: int
    hosts: tuple[str, ...] = ()  # the sites that it concerns
    failed: bool = False  # it found nothing as typed
    auto: str | None = None  # what `match=auto` did about that, as a `RewriteKind`
    searched_for: str | None = None  # and the query that it made


class Recorder:
    """None of its methods raises: a search is worth more than its count."""

    def __init__(self, log: Log, clock: Clock) -> None:
        self._log = log
        self._clock = clock
        self._second, self._openings = 0, 0
        self._is_failing = False

    def searched(self, search: Search) -> None:
        self._write(search._asdict())

    def opened(self, search_id: str, place: int, page_id: str | None = None) -> None:
        """Anyone can claim this, so it counts only if the log has that search, and only once.

        The page is kept as its id, which can hold no text of the sender's.
        """
        second = int(self._clock.now())
        if second != self._second:
            self._second, self._openings = second, 0
        self._openings += 1
        if self._openings <= _OPENINGS_A_SECOND:
            self._write({"id": search_id, "place": place, "page": page_id})

    def _write(self, fields: dict[str, object]) -> None:
        now = self._clock.now()
        given = {name: value for name, value in fields.items() if value is not None}
        line = json.dumps({"format": FORMAT, "time": round(now, 3), **given}, separators=(",", ":"))
        try:
            self._log.append(line, now)
        except Exception as error:
            if not self._is_failing:
                _log.error("Searches are not being counted: %s", error)
            self._is_failing = True
        else:
            self._is_failing = False
