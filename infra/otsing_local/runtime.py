"""The local runtime: calls the Lambda handlers with the events that AWS would send them."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from functools import partial

from otsing.connections import Connections
from otsing.fetch import lease
from otsing.frontier import recount
from otsing.model.errors import IndexDown
from otsing.storage import control
from otsing.storage.embedded.queue import SqliteQueue
from otsing_functions.binding import Event
from otsing_local import waiting, workers
from otsing_local.consumer import Consumer
from otsing_local.invoke import invoke
from otsing_local.schedules import Schedules

FETCHERS = 256  # hosts served at one time
_PAGES_BATCH = 100  # messages
_CHORES_BATCH = 4
_UPKEEP_SECONDS = 1.0
_POLL_SECONDS = 0.1

Tick = Callable[[], None]


class Runtime:
    """Only one may work on a set of stores at a time."""

    def __init__(
        self,
        connections: Connections,
        processes: workers.Workers | None = None,
        *,
        on_index: Callable[[bool], None] = lambda is_up: None,
        visibility: float = 1800,
    ) -> None:
        """Without `processes`, pages are indexed in threads. `on_index` hears how the index is."""
        self._connections, self._processes, self._on_index = connections, processes, on_index
        queues = connections.queues
        self._fetchers = Consumer(
            partial(invoke, "fetch", connections=connections),
            [(queues.frontier, 1)],
            FETCHERS,
            visibility,
        )
        sources = [(queues.pages, _PAGES_BATCH), (queues.tasks, _CHORES_BATCH)]
        self._indexers = Consumer(self._index, sources, workers.COUNT, visibility)
        self._publish_delay = 0.0
        self._upkeep_at = 0.0
        self._index_up = True
        self._was_busy = False

    def recover(self) -> None:
        """Take back what a runtime that was killed had under way."""
        self._show_all(*vars(self._connections.queues).values())
        recount.mend(self._connections)
        if self._connections.table.totals().get("busy hosts"):
            crawl = control.read(self._connections.rows).settings.crawl
            lease.void_all(self._connections.rows, crawl, self._connections.clock.now())

    def crawl(self, tick: Tick = lambda: None) -> None:
        """Work until nothing is due, queued or leased, links are analysed and all is searchable."""
        schedules, chores = Schedules(self._connections), self._connections.queues.tasks
        self._upkeep_at = 0
        while True:
            self._publish_delay = waiting.SECONDS if isinstance(chores, SqliteQueue) else 0
            while self._step(tick, partial(schedules.keep, serving=False)):
                pass
            schedules.wait()
            self._publish_delay = 0
            self._despite_outages(self._run_jobs, tick)
            if isinstance(chores, SqliteQueue):
                waiting.merge(chores)
            self.settle(tick)
            if not self._connections.table.totals().get("busy hosts") or not self._dispatch():
                self._connections.index.compact()
                return schedules.close()

    def serve(self, tick: Tick) -> None:
        """Work for good, with the schedules running."""
        schedules = Schedules(self._connections)
        while True:
            if not self._step(tick, partial(schedules.keep, serving=True)):
                time.sleep(_UPKEEP_SECONDS / 2)

    def settle(self, tick: Tick = lambda: None) -> None:
        """Empty the pages and chores queues, fetching nothing, and make the result searchable."""
        queues = self._connections.queues
        self._show_all(queues.tasks)
        while self._indexers.calls or queues.pages.backlog().size or queues.tasks.backlog().size:
            if self._upkeep_is_due():
                self._note_index(self._connections.index.healthy())
            if self._index_up:
                self._indexers.feed()
            self._await(tick)
        self._despite_outages(self._connections.index.refresh, tick)

    def close(self) -> None:
        self._fetchers.close()
        self._indexers.close()

    def _step(self, tick: Tick, keep_schedules: Callable[..., None]) -> bool:
        """One turn of the crawl. Returns whether there is more to do."""
        busy = bool(self._fetchers.calls or self._indexers.calls)
        thorough = self._upkeep_is_due()
        busy |= self._dispatch(thorough=thorough)
        if self._index_up:
            self._fetchers.feed()
            self._indexers.feed()
        busy |= bool(self._fetchers.calls or self._indexers.calls)
        busy = busy or self._connections.queues.pages.backlog().size > 0
        if self._was_busy and not busy:
            recount.mend(self._connections)  # in case a worker has died
        self._was_busy = busy
        if thorough or not busy:
            keep_schedules(busy=busy)
        self._await(tick, _POLL_SECONDS if busy else 0)
        return busy

    def _dispatch(self, *, thorough: bool = False) -> bool:
        if not thorough and not self._index_up:
            return True
        answer = invoke("dispatch", {"interval": 0, "upkeep": thorough}, self._connections)
        if thorough:
            self._note_index(answer["index_up"])
        return bool(answer["busy"])

    def _await(self, tick: Tick, seconds: float = _POLL_SECONDS) -> None:
        tick()
        if calls := [*self._fetchers.calls, *self._indexers.calls]:
            wait(calls, seconds, FIRST_COMPLETED)
        else:
            time.sleep(seconds / 5 if self._index_up else seconds)
        self._fetchers.reap()
        self._indexers.reap()

    def _index(self, event: Event) -> Event:
        event = event | {"index_delay": self._publish_delay}
        if self._processes:
            return self._processes.index(event, self._connections)
        return invoke("index", event, self._connections)

    def _run_jobs(self) -> None:
        while not invoke("rank", {}, self._connections)["done"]:
            time.sleep(_POLL_SECONDS)  # another command is at it
        invoke("catalogue", {}, self._connections)

    def _despite_outages(self, work: Callable[[], object], tick: Tick) -> None:
        while True:
            try:
                work()
            except IndexDown:
                self._note_index(False)
                tick()
                time.sleep(_UPKEEP_SECONDS)
            else:
                return self._note_index(True)

    def _upkeep_is_due(self) -> bool:
        due = time.monotonic() >= self._upkeep_at
        if due:
            self._upkeep_at = time.monotonic() + _UPKEEP_SECONDS
        return due

    def _note_index(self, is_up: bool) -> None:
        self._index_up = is_up
        self._on_index(is_up)

    @staticmethod
    def _show_all(*queues: object) -> None:
        for queue in queues:
            if isinstance(queue, SqliteQueue):
                queue.show_all()
