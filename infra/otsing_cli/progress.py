"""Shows long work as it goes: a live line on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from otsing.admin.status import progress
from otsing.connections import Connections
from otsing_cli.installation import Tick
from otsing_cli.terminal import counted, say

_LIVE_SECONDS = 0.25
_LOG_SECONDS = 5


@contextmanager
def showing(describe: Callable[[], str]) -> Iterator[Tick]:
    if not sys.stderr.isatty():
        yield _every(_LOG_SECONDS, describe, say)
        return
    from rich.console import Console

    with Console(stderr=True).status(describe()) as status:
        yield _every(_LIVE_SECONDS, describe, status.update)


def crawling(connections: Connections) -> str:
    done = progress(connections.table.totals(), connections.clock.now())
    line = (
        f"{counted(done.stored, 'page')} stored; {counted(done.due, 'URL')} due of {done.known:,}"
    )
    return line + ("" if done.due or not _queued(connections) else "; indexing")


def indexing(connections: Connections) -> str:
    return f"Indexing: {counted(_queued(connections), 'message')} queued"


def _queued(connections: Connections) -> int:
    return connections.queues.pages.backlog().size + connections.queues.tasks.backlog().size


def _every(seconds: float, describe: Callable[[], str], show: Callable[[str], None]) -> Tick:
    next_at, last = time.monotonic() + seconds, ""

    def tick() -> None:
        nonlocal next_at, last
        if time.monotonic() >= next_at:
            next_at, before, last = time.monotonic() + seconds, last, describe()
            if last != before:
                show(last)

    return tick
