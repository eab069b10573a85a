"""Feeds queues' messages to a function, as Lambda's event source mappings do."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from otsing.model.errors import STORE_FAILURES
from otsing.storage import Delivery, Queue
from otsing.storage.embedded.queue import SqliteQueue
from otsing_functions.binding import Event
from otsing_local.invoke import sqs_event

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 0.5


class Consumer:
    def __init__(
        self,
        function: Callable[[Event], Event],
        sources: Sequence[tuple[Queue, int]],
        capacity: int,
        visibility: float,
    ) -> None:
        """`sources` are queues with their largest batches; `capacity` is the calls at once.

        It may be set lower later, and back.
        """
        self._function, self._sources = function, list(sources)
        self.capacity, self._visibility = capacity, visibility
        self._pool = ThreadPoolExecutor(capacity)
        self._left: dict[Queue, int] = {}
        self.calls: dict[Future[Event], tuple[Queue, list[Delivery]]] = {}

    def feed(self) -> None:
        empty = 0
        while len(self.calls) < self.capacity and empty < len(self._sources):
            queue, size = self._sources[0]
            self._sources.append(self._sources.pop(0))  # they take turns
            deliveries = queue.receive(self._share(queue, size), self._visibility)
            empty = 0 if deliveries else empty + 1
            # A message that has failed before goes alone, in case it brings a worker down.
            alone = [[each] for each in deliveries if each.receives > 1]
            for batch in filter(
                None, [[each for each in deliveries if each.receives == 1], *alone]
            ):
                self.calls[self._pool.submit(self._function, sqs_event(batch))] = queue, batch

    def reap(self) -> None:
        for call in [call for call in self.calls if call.done()]:
            queue, batch = self.calls.pop(call)
            failed = self._failed(call, batch)
            queue.delete([each.receipt for each in batch if each.id not in failed])
            if isinstance(queue, SqliteQueue):  # on SQS they return when their time is up
                receipts = [each.receipt for each in batch if each.id in failed]
                queue.put_back(receipts, _RETRY_SECONDS)

    def close(self) -> None:
        self._pool.shutdown()

    def _share(self, queue: Queue, most: int) -> int:
        """Batches shrink with the queue, so that no call works on alone at its end."""
        least = max(most // 4, 1)
        if least == most:
            return most
        # Counting a long queue is slow, so it is counted again only once it may have got short.
        size = self._left.get(queue, 0)
        if size < 2 * self.capacity * most:
            size = queue.backlog().size
        self._left[queue] = size - most
        return min(max(size // (2 * self.capacity), least), most)

    @staticmethod
    def _failed(call: Future[Event], batch: Sequence[Delivery]) -> set[str]:
        try:
            return {failure["itemIdentifier"] for failure in call.result()["batchItemFailures"]}
        except STORE_FAILURES:
            raise
        except Exception as error:
            logger.warning("%s Its work will be done again.", error)
            return {each.id for each in batch}
