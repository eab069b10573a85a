"""Recent responses to the public's searches, from which any route or language makes its own."""

import threading
from collections.abc import Callable, Hashable
from typing import TypeVar, cast

from cachetools import LRUCache

from otsing.search.answer import Answer

MAX_RESULTS = 10_000  # in all responses together; about 3 KB each
_OVERHEAD = 2  # of a response and its key, in results

Kept = TypeVar("Kept", Answer, tuple[str, ...])


class ResponseCache:
    """Threads may share it. It has only one generation of the snapshot."""

    def __init__(self) -> None:
        self._kept: LRUCache[Hashable, object] = LRUCache(MAX_RESULTS, _size)
        self._generation: Hashable = None
        self._lock = threading.Lock()

    def get(self, generation: Hashable, key: Hashable, make: Callable[[], Kept]) -> Kept:
        with self._lock:
            if generation != self._generation:
                self._kept, self._generation = LRUCache(MAX_RESULTS, _size), generation
            kept = self._kept
            if (found := kept.get(key)) is not None:
                return cast(Kept, found)
        made = make()
        if not (isinstance(made, Answer) and made.cut_short):
            with self._lock:
                kept[key] = made
        return made


def _size(response: object) -> int:
    return _OVERHEAD + (len(response.results) if isinstance(response, Answer) else 0)
