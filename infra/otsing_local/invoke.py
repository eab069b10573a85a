"""Calls a handler as Lambda would, with the local stores on its context."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from otsing.model.settings import Settings
from otsing.services import Services
from otsing.storage import Delivery

Event = dict[str, Any]
_A_DAY_MS = 86_400_000


@dataclass(frozen=True)
class Context:
    function_name: str
    services: Services
    settings: Settings | None = None  # a settings file that holds for this command alone
    publish_delay: float = 0  # seconds for which harvested pages may wait for link analysis
    aws_request_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    memory_limit_in_mb: int = 0
    invoked_function_arn: str = ""

    def get_remaining_time_in_millis(self) -> int:
        return _A_DAY_MS


def invoke(
    function: str,
    event: Event,
    services: Services,
    settings: Settings | None = None,
    publish_delay: float = 0,
) -> Event:
    handler = import_module(f"otsing_functions.{function}").handler
    answer: Event = handler(event, Context(function, services, settings, publish_delay))
    return answer


def sqs_event(deliveries: Sequence[Delivery]) -> Event:
    return {
        "Records": [
            {
                "messageId": delivery.id,
                "receiptHandle": delivery.receipt,
                "body": delivery.body,
                "attributes": {"ApproximateReceiveCount": str(delivery.receives)},
                "eventSource": "aws:sqs",
            }
            for delivery in deliveries
        ]
    }
