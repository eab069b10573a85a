"""Calls the embed function while pages wait for their vectors, as the dispatcher does on AWS."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from functools import cached_property

from otsing.connections import Connections
from otsing.model.errors import STORE_FAILURES
from otsing.semantic import embeddings
from otsing.semantic.embeddings import Shard
from otsing_functions.binding import Event
from otsing_local.invoke import bound

logger = logging.getLogger(__name__)

_SECONDS_A_CALL = 10  # short, so that changed settings take effect and progress shows


class Embedders:
    """One thread for each shard. They share one copy of the model, and numpy releases the GIL."""

    def __init__(self, connections: Connections, count: int) -> None:
        self._connections = connections
        self._shards = [Shard(number, count) for number in range(count)]
        self._pool = ThreadPoolExecutor(count)
        self._has_failed = False
        self.calls: dict[Future[Event], Shard] = {}

    def has_work(self) -> bool:
        """After a failure there is none, so that the crawl can end. The next run tries again."""
        return not self._has_failed and embeddings.any_waiting(self._connections.rows)

    def feed(self) -> None:
        idle = [shard for shard in self._shards if shard not in self.calls.values()]
        for shard in idle if idle and self.has_work() else ():
            if shard.has_waiting(self._connections.rows):
                event = asdict(shard) | {"seconds": _SECONDS_A_CALL}
                self.calls[self._pool.submit(self._function, event)] = shard

    def reap(self) -> None:
        for call in [call for call in self.calls if call.done()]:
            del self.calls[call]
            try:
                call.result()
            except STORE_FAILURES:
                raise
            except Exception as error:
                if not self._has_failed:
                    logger.warning("Pages are left without vectors: %s", error)
                self._has_failed = True

    def close(self) -> None:
        self._pool.shutdown()

    @cached_property
    def _function(self) -> Callable[[Event], Event]:
        return bound("embed", self._connections)
