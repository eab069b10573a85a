"""Every minute: does the maintenance, then sends the URLs that can be fetched soon.

`interval` is the time until the next round. `"maintain": false` leaves out the maintenance.
`poll` says whether to look for news; by default a scheduled round does.
"""

import os
from functools import cache

from otsing.connections import Connections
from otsing.frontier import holds, polling
from otsing.frontier.capacity import Concurrency
from otsing.frontier.dispatcher import Round, dispatch
from otsing.index.aliases import Alias
from otsing.index.connection import Connection
from otsing.model.clock import Deadline
from otsing.model.errors import IndexDown
from otsing.model.url_record import count_due
from otsing.process import history, maintenance
from otsing.storage import control
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.steps import start_steps
from otsing_functions.telemetry import count, logger

_SHARE_OF_TIME = 0.7  # no host's queue is read after it; the rest is for the last step's writes


def bind(connections: Connections) -> Function:
    rows, queues, clock = connections.rows, connections.queues, connections.clock

    @cache
    def alias() -> Alias:
        """All that maintenance needs. `connections.index` would bring the dictionaries."""
        return Alias.of_pages(Connection(connections.opensearch_url), connections.index_prefix)

    def run(event: Event, seconds: float) -> Event:
        deadline, index_up, queued = Deadline.after(clock, seconds * _SHARE_OF_TIME), True, False
        interval = event.get("interval", 60)
        if event.get("maintain", True):
            try:
                maintenance.keep_index(rows, connections.pages, queues.tasks, alias())
            except IndexDown as error:
                logger.warning(str(error))
                index_up = False
            maintenance.start_tasks(rows, queues.tasks, clock.now())
            state = control.read(rows)
            if event.get("poll", interval > 0) and not state.pause(clock.now()):
                polling.poll(rows, state.settings.crawl, clock.now())
            queued = start_steps(rows, queues.tasks, clock.now())
            totals = rows.table.totals()
            count("UrlsDue", count_due(totals, clock.now()))
            count("PagesHeld", totals.get("held", 0))
            count("LoginsFailing", len(holds.failing_logins(state.settings, totals)))
            history.record(rows, totals, clock.now())
            # Read before the hosts, since a message that ends in between may have woken one.
            queued |= bool(queues.pages.backlog().size or queues.tasks.backlog().size)
        done = Round(busy=True)
        if index_up:
            with rows.table.buffered_counters():
                done = dispatch(rows, queues, interval, deadline, _concurrency())
        count("RunsDispatched", done.batches)
        return {
            "runs": done.batches,
            "busy": done.busy,
            "rest": done.pause,
            "index_up": index_up,
            "idle": not done.busy and not queued,
        }

    return run


def _concurrency() -> Concurrency | None:
    """Only a stack has these variables."""
    fetch, index = (os.environ.get(f"OTSING_{name}_CONCURRENCY") for name in ("FETCH", "INDEX"))
    return Concurrency(int(fetch), int(index)) if fetch and index else None


handler = lambda_handler(bind)
