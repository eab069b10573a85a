"""Every minute: sees to the index and to changed settings, then sends what can be fetched soon.

`interval` is the time until the next round. `"upkeep": false` leaves out the first part.
"""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.admin import status, upkeep
from otsing.frontier.dispatcher import Round, dispatch
from otsing.services import for_invocation
from otsing_functions.telemetry import count


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    services, thorough = for_invocation(context), event.get("upkeep", True)
    index_up = not thorough or upkeep.keep_index(services)
    if thorough:
        upkeep.follow_settings(services)
        count("UrlsDue", status.progress(services.table.totals(), services.clock.now()).due)
    # The queues are looked at first, since a message that ends meanwhile may have woken a host.
    queued = thorough and any(
        q.backlog().size for q in (services.queues.pages, services.queues.chores)
    )
    with services.table.pooled_tallies():
        done = dispatch(services, event.get("interval", 60)) if index_up else Round(busy=True)
    count("RunsDispatched", done.runs)
    return {**vars(done), "index_up": index_up, "idle": not done.busy and not queued}
