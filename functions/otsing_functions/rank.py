"""Link analysis, on a schedule or on request.

`{}` runs a job, `{"only_resume": true}` only goes on with one, and `seconds` shortens the call.
"""

from dataclasses import asdict
from functools import partial
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.linkgraph.analysis import analyse
from otsing.model.settings import Order
from otsing.services import for_invocation
from otsing.storage import control
from otsing_functions.telemetry import logger

_SHARE_OF_TIME = 0.7  # no step begins after it, which leaves the last one time to end


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    services = for_invocation(context)
    settings = getattr(context, "settings", None) or control.read(services.rows).settings
    take_ranks = None
    if settings.crawl.order is Order.PAGERANK:
        from otsing.frontier import order

        take_ranks = partial(order.take_ranks, services.rows)
    seconds = context.get_remaining_time_in_millis() / 1000 * _SHARE_OF_TIME
    outcome = analyse(
        services,
        seconds=min(seconds, event.get("seconds", seconds)),
        only_resume=bool(event.get("only_resume")),
        take_ranks=take_ranks,
    )
    logger.info("Link analysis", extra=asdict(outcome))
    return asdict(outcome)
