"""Answers API Gateway: the search pages and the JSON API."""

import time
from collections.abc import Callable
from functools import lru_cache, partial

from otsing.analytics.recorder import Recorder
from otsing.connections import Connections
from otsing.model.settings import Settings
from otsing.semantic.loader import RerankerLoader
from otsing.storage import control
from otsing.web import events, router
from otsing.web.request import HttpRequest
from otsing_functions.binding import Event, Function, lambda_handler

_SETTINGS_SECONDS = 5


def bind(connections: Connections, *, current: Callable[[], Settings] | None = None) -> Function:
    """`current` is asked for each request's settings. Without it, those in the table are used."""
    loader = RerankerLoader(connections.rows, connections.bucket)
    recorder = Recorder(connections.search_log, connections.clock)

    @lru_cache(maxsize=1)
    def stored_settings(period: int) -> Settings:
        """Read once in each period of _SETTINGS_SECONDS, not once a search."""
        return control.read(connections.rows).settings

    def run(event: Event, seconds: float) -> Event:
        period = int(time.monotonic() / _SETTINGS_SECONDS)
        in_force = current() if current else stored_settings(period)
        request = HttpRequest.of(
            event,
            connections.index,
            connections.rows,
            connections.pages,
            connections.bucket,
            in_force,
            partial(loader.reranker, in_force),
            recorder,
        )
        return events.of_response(router.respond(request))

    return run


handler = lambda_handler(bind)
