"""The I/O of one search: it runs `steps` against the index, under one deadline."""

import math
from zlib import crc32

from otsing.index.reader import Json
from otsing.index.view import IndexView
from otsing.search.limits import DEADLINE_MS
from otsing.search.steps import Search, Steps, T

_TICK_MS = 200  # OpenSearch reads its clock only so often


class Session:
    def __init__(self, view: IndexView, query: str) -> None:
        self._view = view
        self._preference = str(crc32(query.encode(errors="replace")))
        self._spent_ms = 0
        self.cut_short = False  # a search ran out of time, and gave what it had

    def run(self, steps: Steps[T]) -> T:
        try:
            searches = next(steps)
            while True:
                searches = steps.send(self._send(searches))
        except StopIteration as finished:
            outcome: T = finished.value
            return outcome

    def with_scores_by_name(self, search: Search) -> Json:
        return self._view.search_with_scores_by_name(*search, self._preference)

    def _send(self, searches: list[Search]) -> list[Json]:
        """A late request still gets a tick, since it may be all that the results lack."""
        ticks = max(math.ceil((DEADLINE_MS - self._spent_ms) / _TICK_MS), 1)
        limit = {"timeout": f"{ticks * _TICK_MS}ms"}
        timed = [(name, body | limit) for name, body in searches]
        answers = self._view.msearch(timed, self._preference)
        self._spent_ms += max(answer["took"] for answer in answers)
        self.cut_short |= any(answer["timed_out"] for answer in answers)
        return answers
