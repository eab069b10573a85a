"""The local runtime: calls the functions with the events that AWS would send them."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from functools import cached_property, partial

from otsing.admin.installation import Tick, no_tick
from otsing.connections import Connections
from otsing.linkgraph.runner import has_log
from otsing.model.document import Need
from otsing.model.errors import IndexDown
from otsing.process import maintenance, rebuild
from otsing.storage.jobs import EMBED
from otsing_functions.binding import Event
from otsing_local import differences, workers
from otsing_local.consumer import Consumer
from otsing_local.invoke import bound
from otsing_local.schedules import Schedules, run_daily_jobs
from otsing_local.step_calls import StepCalls

_PAGES_BATCH = 100  # messages
_TASKS_BATCH = 4
_POLL_SECONDS = 0.1
_DISPATCH_REST = 15  # times the processor time of the last round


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
        self._dispatcher = bound("dispatch", connections)
        fetch = bound("fetch", connections)
        self._fetchers = Consumer(fetch, [(queues.frontier, 1)], differences.FETCHERS, visibility)
        sources = [(queues.pages, _PAGES_BATCH), (queues.tasks, _TASKS_BATCH)]
        self._indexers = Consumer(self._index, sources, workers.COUNT, visibility)
        self._embedders = StepCalls(connections, [EMBED], workers.COUNT)
        self._extractors = StepCalls(connections, list(Need), workers.COUNT)
        self._held = differences.held_pages(queues)
        self._is_holding = False
        self._maintain_at = self._dispatch_at = 0.0
        self._index_up = True
        self._is_serving = False

    def recover(self) -> None:
        """Take back what a runtime that was killed had under way."""
        differences.recover(self._connections)

    def crawl(self, tick: Tick = no_tick) -> None:
        """Work until nothing is due, queued or leased, links are analysed and all is searchable."""
        schedules = Schedules(self._connections)
        self._maintain_at = 0
        differences.before_crawl(self._connections)
        while True:
            self._is_holding = True
            while self._step(tick, partial(schedules.keep, serving=False)):
                pass
            schedules.wait()
            self._is_holding = False
            self._analyse_and_index(tick)
            if has_log(self._connections.bucket):  # unusable link tables are being made again
                self._analyse_and_index(tick)
            last = self._dispatch(maintain=True)
            is_done = last["idle"] or (not last["busy"] and self._rebuild_is_stuck())
            if is_done and not self._extractors.has_work():
                differences.after_crawl(self._connections)
                return schedules.close()

    def serve(self, tick: Tick) -> None:
        """Work for good, with the schedules running."""
        self._is_serving = True
        schedules = Schedules(self._connections)
        differences.before_crawl(self._connections)
        self._release_held()
        while True:
            if not self._step(tick, partial(schedules.keep, serving=True)):
                time.sleep(differences.MAINTENANCE_SECONDS / 2)

    def drain(self, tick: Tick = no_tick) -> None:
        """Process and embed all that waits, fetching nothing, and make the result searchable."""
        queues = self._connections.queues
        self._release_held()
        differences.deliver_now(queues.tasks)
        while (
            self._indexers.calls
            or self._embedders.calls
            or queues.pages.backlog().size
            or queues.tasks.backlog().size
            or self._embedders.has_work()
        ):
            self._embedders.feed()
            if self._maintenance_is_due():
                if self._embedders.calls:  # they may have made new cells for the index
                    now = self._connections.clock.now()
                    maintenance.start_tasks(self._connections.rows, queues.tasks, now)
                self._note_index(self._connections.index.healthy())
            if self._index_up:
                self._indexers.feed()
            self._await(tick)
        self._despite_outages(self._connections.index.refresh, tick)

    def close(self) -> None:
        self._extractors.close()
        self._fetchers.close()
        self._indexers.close()
        self._embedders.close()

    def _analyse_and_index(self, tick: Tick) -> None:
        self._despite_outages(partial(run_daily_jobs, self._connections), tick)
        index = self._connections.index
        index.set_filling(True)
        self.drain(tick)
        index.set_filling(False)

    def _release_held(self) -> None:
        if self._held:
            self._held.release_all()

    def _step(self, tick: Tick, keep_schedules: Callable[..., None]) -> bool:
        """Dispatch, start what is queued, and wait briefly. Returns whether there is more to do."""
        busy = bool(self._fetchers.calls or self._indexers.calls)
        maintain = self._maintenance_is_due()
        # While batches keep ending, a round after each would read the same waiting hosts again.
        rest = self._dispatch_at - time.monotonic() if busy else 0
        skips = not maintain and (rest > 0 or not self._index_up)
        is_crawling = skips or self._dispatch(maintain=maintain)["busy"]
        busy |= is_crawling
        if self._index_up:
            if maintain:
                unparsed = self._connections.queues.pages.backlog().ready
                self._fetchers.capacity = differences.fetchers(unparsed)
                if is_crawling and self._held:
                    self._held.release_some(is_behind=unparsed > _PAGES_BATCH)
            self._fetchers.feed()
            self._indexers.feed()
        if maintain:
            self._embedders.feed(0.5 if busy else 1)
        if maintain or not busy:
            self._extractors.feed()
        busy |= bool(self._fetchers.calls or self._indexers.calls or self._extractors.calls)
        busy = busy or self._connections.queues.pages.backlog().size > 0
        if maintain or not busy:
            keep_schedules(busy=busy)
        longest = min(rest, _POLL_SECONDS) if rest > 0 else _POLL_SECONDS
        self._await(tick, longest if busy else 0)
        return busy

    def _dispatch(self, *, maintain: bool) -> Event:
        event = {"interval": differences.DISPATCH_INTERVAL, "poll": self._is_serving}
        before = time.thread_time()
        answer = self._dispatcher(event | {"maintain": maintain})
        self._dispatch_at = time.monotonic() + _DISPATCH_REST * (time.thread_time() - before)
        if maintain:
            self._note_index(answer["index_up"])
        return answer

    def _rebuild_is_stuck(self) -> bool:
        """Maintenance keeps sending a rebuild's failed parts, which must not hold up a crawl."""
        failed = self._connections.queues.tasks.dead_letters.backlog().size
        return bool(failed and rebuild.under_way(self._connections.rows))

    def _await(self, tick: Tick, seconds: float = _POLL_SECONDS) -> None:
        tick()
        steps = (self._fetchers, self._indexers, self._embedders, self._extractors)
        if calls := [call for step in steps for call in step.calls]:
            wait(calls, seconds, FIRST_COMPLETED)
        else:
            time.sleep(seconds / 5 if self._index_up else seconds)
        for step in steps:
            step.reap()

    def _index(self, event: Event) -> Event:
        held = self._held if self._is_holding else None
        event = event | {"hold": held is not None}
        if self._processes:
            answer = self._processes.index(event, self._connections)
        else:
            answer = self._index_in_thread(event)
        if held:
            held.add(answer["held"])  # before the event's messages are deleted
        return answer

    @cached_property
    def _index_in_thread(self) -> Callable[[Event], Event]:
        return bound("index", self._connections)

    def _despite_outages(self, work: Callable[[], object], tick: Tick) -> None:
        while True:
            try:
                work()
            except IndexDown:
                self._note_index(False)
                tick()
                time.sleep(differences.MAINTENANCE_SECONDS)
            else:
                return self._note_index(True)

    def _maintenance_is_due(self) -> bool:
        due = time.monotonic() >= self._maintain_at
        if due:
            self._maintain_at = time.monotonic() + differences.MAINTENANCE_SECONDS
        return due

    def _note_index(self, is_up: bool) -> None:
        self._index_up = is_up
        self._on_index(is_up)
