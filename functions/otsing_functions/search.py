"""Answers API Gateway: the search pages and the JSON API."""

import time
from functools import lru_cache

from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.model.settings import Settings
from otsing.services import Services, for_invocation
from otsing.storage import control
from otsing.web import router
from otsing.web.events import Event
from otsing.web.visit import Visit

_SETTINGS_SECONDS = 5


def handler(event: Event, context: LambdaContext) -> Event:
    services = for_invocation(context)
    period = int(time.monotonic() / _SETTINGS_SECONDS)
    settings = getattr(context, "settings", None) or _settings(services, period)
    return router.answer(
        Visit.of(event, services.index, services.rows, services.pages, settings), event, context
    )


@lru_cache(maxsize=1)
def _settings(services: Services, period: int) -> Settings:
    """Read from the table once a period, not once a search."""
    return control.read(services.rows).settings
