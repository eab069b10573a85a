"""Link analysis, on a schedule or on request.

`{}` runs a job, `{"only_resume": true}` only goes on with one, and `seconds` shortens the call.
"""

from dataclasses import asdict
from functools import partial

from otsing.connections import Connections
from otsing.linkgraph.analysis import analyse
from otsing.model.settings import Order
from otsing.storage import control
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import logger

_SHARE_OF_TIME = 0.7  # no step begins after it, which leaves the last one time to end


def bind(connections: Connections) -> Function:
    def run(event: Event, seconds: float) -> Event:
        settings = control.read(connections.rows).settings
        take_ranks = None
        if settings.crawl.order is Order.PAGERANK:
            from otsing.frontier import order

            take_ranks = partial(order.take_ranks, connections.rows)
        seconds *= _SHARE_OF_TIME
        outcome = analyse(
            connections,
            seconds=min(seconds, event.get("seconds", seconds)),
            only_resume=bool(event.get("only_resume")),
            take_ranks=take_ranks,
        )
        logger.info("Link analysis", extra=asdict(outcome))
        return asdict(outcome)

    return run


handler = lambda_handler(bind)
