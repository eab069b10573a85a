"""The pages that `otsing crawl` has processed, and holds back from the index for site analysis.

A page that is written before the analysis must be written again after it. So only a few a second
go ahead, the oldest first: a polite crawl is searchable as it goes, and a fast one writes nearly
every page once. They wait in a queue of their own, where they are in no other task's way.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, compress

from pydantic import ValidationError

from otsing.model.messages import IndexPages
from otsing.storage import MAX_DELAY, Delivery
from otsing.storage.embedded.queue import SqliteQueue

LEAST_WAIT = 8  # seconds; a crawl that is over by then writes no page twice
PAGES_AHEAD = 40  # at each call of `release_some`
SHARE_AHEAD = 0.05
_MESSAGES_A_STEP = 500


class HeldPages:
    def __init__(self, tasks: SqliteQueue, held: SqliteQueue) -> None:
        self._tasks, self._held = tasks, held
        self._allowance: float = PAGES_AHEAD

    def add(self, ids: Collection[str]) -> None:
        self._held.send(IndexPages.messages(ids, LEAST_WAIT))
        self._allowance += SHARE_AHEAD * len(ids)

    def release_some(self, *, is_behind: bool) -> None:
        """While the workers are behind with fetched pages, only a share of those goes ahead."""
        self._allowance = min(self._allowance, PAGES_AHEAD) if is_behind else PAGES_AHEAD
        ids: list[str] = []
        receipts = []
        while len(ids) < self._allowance and (deliveries := self._held.receive(1, MAX_DELAY)):
            ids += _pages(deliveries[0])
            receipts.append(deliveries[0].receipt)
        self._allowance -= len(ids)
        self._tasks.send(IndexPages.messages(ids))
        self._held.delete(receipts)

    def release_all(self) -> None:
        """Site analysis has asked for most of them too, and those requests are dropped."""
        if not self._held.backlog().size:
            return
        import numpy as np  # a set of millions of ids would take four times the memory

        held = np.concatenate([np.array(_all_pages(x), "S") for x in _everything(self._held)])
        held.sort()
        for deliveries in _everything(self._tasks):
            requests = [each for each in deliveries if _pages(each)]
            ids = _all_pages(requests)
            asked = np.array(ids, "S")
            self.add([*compress(ids, held[held.searchsorted(asked) % len(held)] != asked)])
            self._tasks.delete([each.receipt for each in requests])
        self._held.move_to(self._tasks)
        self._tasks.show_all()


def _everything(queue: SqliteQueue) -> Iterator[list[Delivery]]:
    queue.show_all()
    while deliveries := queue.receive(_MESSAGES_A_STEP, MAX_DELAY):
        yield deliveries


def _all_pages(deliveries: Sequence[Delivery]) -> list[str]:
    return list(chain.from_iterable(map(_pages, deliveries)))


def _pages(delivery: Delivery) -> tuple[str, ...]:
    try:
        return IndexPages.model_validate_json(delivery.body).pages
    except ValidationError:  # another kind of task
        return ()
