"""How a function gets its connections.

Each handler's module has `bind`, which takes an installation's connections and returns the
function. Lambda binds it to the stack, and the local runtime to a data folder.
"""

import os
from collections.abc import Callable
from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.connections import Connections, on_aws

_DEFAULT_SECONDS = 300

Event = dict[str, Any]

Function = Callable[[Event, float], Event]
"""From an event, and the seconds until the invocation times out, to the answer."""


def lambda_handler(
    bind: Callable[[Connections], Function],
) -> Callable[[Event, LambdaContext | None], Event]:
    """The function is bound on its first call, and kept for as long as Lambda keeps the process."""
    bound = cache(lambda: bind(on_aws(os.environ)))

    def handler(event: Event, context: LambdaContext | None) -> Event:
        # A program that calls a handler itself may pass no context, or a dummy that says 0.
        remaining = getattr(context, "get_remaining_time_in_millis", int)()
        return bound()(event, remaining / 1000 or _DEFAULT_SECONDS)

    return handler
