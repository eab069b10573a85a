"""Rolls up the search figures while the site is served, as a stack's schedule would."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from otsing.connections import Connections

_FIRST_SECONDS = 30  # leaves the start to the first searches
_EVERY_SECONDS = 15 * 60

_log = logging.getLogger(__name__)


@contextmanager
def rolling_up(connections: Callable[[], Connections]) -> Iterator[None]:
    stopped = threading.Event()

    def keep() -> None:
        pause = _FIRST_SECONDS
        while not stopped.wait(pause):
            from otsing.admin.searches import roll_up  # it loads DuckDB

            pause = _EVERY_SECONDS
            try:
                roll_up(connections())
            except Exception as error:  # the next one makes up for it
                _log.error("The search figures could not be rolled up: %s", error)

    threading.Thread(target=keep, name="roll-ups", daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
