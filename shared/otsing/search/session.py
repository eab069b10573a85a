"""The I/O of one search: it runs `steps` against the index, under one deadline."""

import math
from zlib import crc32

from otsing.index.reader import Json
from otsing.index.view import IndexView
from otsing.search.steps import Search, Steps, T

DEADLINE_MS = 400  # OpenSearch may take as long again to notice that it has passed
# No query is slow on so few pages. A server that has just started is, and is worth waiting for.
_SMALL_INDEX, _DEADLINE_IF_SMALL_MS = 20_000, 3000
_FEW_MATCHES = 2000
_TICK_MS = 200  # a server with default settings, as on AWS, reads its clock only so often


class Session:
    def __init__(self, view: IndexView, query: str) -> None:
        self._view = view
        self._preference = str(crc32(query.encode(errors="replace")))
        self._left_ms = DEADLINE_MS if view.size > _SMALL_INDEX else _DEADLINE_IF_SMALL_MS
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
        """A search that ran out of time with nothing to show is made again, of a few matches."""
        answers = self._timed(searches, {})
        self.cut_short |= any(answer["timed_out"] for answer in answers)
        late = [
            n for n, each in enumerate(answers) if each["timed_out"] and not each["hits"]["hits"]
        ]
        if empty := [number for number in late if searches[number][1].get("size")]:
            self._left_ms = 0
            again = self._timed([searches[n] for n in empty], {"terminate_after": _FEW_MATCHES})
            for number, answer in zip(empty, again, strict=True):
                answers[number] = answer | {"timed_out": True}
        return answers

    def _timed(self, searches: list[Search], more: Json) -> list[Json]:
        """A late request still gets a tick, since it may be all that the results lack."""
        ticks = max(math.ceil(self._left_ms / _TICK_MS), 1)
        limits = more | {"timeout": f"{ticks * _TICK_MS}ms"}
        answers = self._view.msearch([(x, body | limits) for x, body in searches], self._preference)
        self._left_ms -= max(answer["took"] for answer in answers)
        return answers
