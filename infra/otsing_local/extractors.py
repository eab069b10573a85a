"""Calls the render and OCR functions while pages wait for them, as the dispatcher does on AWS."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module

from otsing.connections import Connections
from otsing.model.document import Need
from otsing.model.errors import STORE_FAILURES
from otsing.model.settings import ContentSettings
from otsing.process import extraction
from otsing.storage import control
from otsing_functions.binding import Event, Function
from otsing_local.invoke import TIMEOUT_SECONDS

logger = logging.getLogger(__name__)

_SECONDS_A_CALL = {Need.RENDER: 30, Need.OCR: 1}  # a call ends its browser, which is slow to start
_MOST_AT_ONCE = 4  # of each kind, since each may take more than a gigabyte


class Extractors:
    """Threads that wait for the browser's and Tesseract's processes."""

    def __init__(self, connections: Connections, count: int) -> None:
        self._connections, self._count = connections, min(count, _MOST_AT_ONCE)
        self._pool = ThreadPoolExecutor(self._count * len(Need))
        self._stopping = threading.Event()
        self._functions: dict[Need, Function] = {}
        self._failed_under: dict[Need, ContentSettings] = {}
        self.calls: dict[Future[Event], tuple[Need, ContentSettings]] = {}

    def has_work(self) -> bool:
        return bool(self.calls) or any(self._due(control.read(self._connections.rows)).values())

    def feed(self) -> None:
        state = control.read(self._connections.rows)
        for need, due in self._due(state).items():
            running = sum(each is need for each, _ in self.calls.values())
            for _ in range(min(due, self._count - running)):
                event = {"seconds": _SECONDS_A_CALL[need]}
                call = self._pool.submit(self._function(need), event, TIMEOUT_SECONDS)
                self.calls[call] = need, state.settings.content

    def reap(self) -> None:
        for call in [call for call in self.calls if call.done()]:
            need, content = self.calls.pop(call)
            try:
                call.result()
            except STORE_FAILURES:
                raise
            except Exception as error:
                if self._failed_under.get(need) != content:
                    logger.warning("%s", error)
                self._failed_under[need] = content

    def close(self) -> None:
        self._stopping.set()
        self._pool.shutdown()

    def _due(self, state: control.Control) -> dict[Need, int]:
        """A step that cannot run has no work, so that the crawl can end.

        It is tried again by the next crawl, or under other settings.
        """
        rows, now = self._connections.rows, self._connections.clock.now()
        return {
            need: extraction.count_due(rows, need, now, up_to=self._count)
            for need in extraction.runnable(state, now)
            if self._failed_under.get(need) != state.settings.content
        }

    def _function(self, need: Need) -> Function:
        """Loaded when it first has work. Its threads share it, and so the cached scripts."""
        if need not in self._functions:
            bind = import_module(f"otsing_functions.{need}").bind
            stopping = [self._stopping.is_set] if need is Need.RENDER else []
            self._functions[need] = bind(self._connections, *stopping)
        return self._functions[need]
