"""Every minute: sees to the index and to changed settings, then sends what can be fetched soon.

`interval` is the time until the next round. `"upkeep": false` leaves out the first part.
"""

from otsing.admin import status, upkeep
from otsing.connections import Connections
from otsing.frontier.dispatcher import Round, dispatch
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import count


def bind(connections: Connections) -> Function:
    def run(event: Event, seconds: float) -> Event:
        thorough = event.get("upkeep", True)
        index_up = not thorough or upkeep.keep_index(connections)
        if thorough:
            upkeep.follow_settings(connections)
            count(
                "UrlsDue", status.progress(connections.table.totals(), connections.clock.now()).due
            )
        # The queues are looked at first, since a message that ends meanwhile may have woken a host.
        queued = thorough and any(
            q.backlog().size for q in (connections.queues.pages, connections.queues.tasks)
        )
        with connections.table.pooled_tallies():
            done = (
                dispatch(connections, event.get("interval", 60)) if index_up else Round(busy=True)
            )
        count("RunsDispatched", done.runs)
        return {**vars(done), "index_up": index_up, "idle": not done.busy and not queued}

    return run


handler = lambda_handler(bind)
