"""How a function gets its connections.

Each handler's module has `bind`, which takes an installation's connections and returns the
function. Lambda binds it to the stack, and the local runtime to a data folder.
"""

import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from otsing.connections import Connections, on_aws

if TYPE_CHECKING:
    from aws_lambda_powertools.utilities.typing import LambdaContext

Event = dict[str, Any]

Function = Callable[[Event, float], Event]
"""From an event, and the seconds until the invocation times out, to the answer."""


def lambda_handler(
    bind: Callable[[Connections], Function],
) -> Callable[[Event, "LambdaContext"], Event]:
    """The function is bound on its first call, and kept for as long as Lambda keeps the process."""
    bound = cache(lambda: bind(on_aws(os.environ)))

    def handler(event: Event, context: "LambdaContext") -> Event:
        return bound()(event, context.get_remaining_time_in_millis() / 1000)

    return handler
