"""The jobs that EventBridge would start, run in the background while a local crawl goes on."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from otsing.connections import Connections
from otsing.frontier import referrals
from otsing.model.clock import DAY, HOUR
from otsing.model.errors import IndexDown
from otsing.model.settings import Order
from otsing.storage import control
from otsing_local.invoke import invoke

_LEAST_GROWTH = 10  # pages


def run_daily_jobs(connections: Connections) -> None:
    """Link analysis and the catalogue job, each to its end."""
    for function in ("rank", "catalogue"):
        while not invoke(function, {}, connections)["done"]:
            time.sleep(0.1)  # it ran out of time, or another command is at the same job


class Schedules:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._pool = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None
        self._ran_at = connections.clock.now()
        self._pages = self._stored()
        self._epochs: referrals.Epochs | None = None
        self._was_busy = True

    def keep(self, *, busy: bool, serving: bool) -> None:
        """Start the jobs if they are due: as the crawl grows, when it comes to rest, and daily.

        A crawl that nobody is searching needs them only to feed the pagerank order.
        """
        if self._job and not self._job.done():
            return
        self.wait()
        ordering = control.read(self._connections.rows).settings.crawl.order is Order.PAGERANK
        since = abs(self._connections.clock.now() - self._ran_at)  # the clock may be set back
        grown = self._stored() >= self._pages * (1.25 if ordering else 2) + _LEAST_GROWTH
        # New logins change which links may pass their text on, with no change in the count.
        epochs = referrals.epochs(self._connections.rows)
        changed = (self._stored(), epochs) != (self._pages, self._epochs)
        rested = self._was_busy and not busy and (since > HOUR or changed)
        self._was_busy = busy
        if (serving and (grown or rested or since > DAY)) or (ordering and grown):
            self._ran_at, self._pages = self._connections.clock.now(), self._stored()
            self._epochs = epochs
            self._job = self._pool.submit(self._run)

    def wait(self) -> None:
        job, self._job = self._job, None
        if job:
            job.result()

    def close(self) -> None:
        self._pool.shutdown()

    def _run(self) -> None:
        with suppress(IndexDown):  # the runtime says so, and a later run makes up for it
            run_daily_jobs(self._connections)

    def _stored(self) -> int:
        return self._connections.table.totals().get("stored", 0)
