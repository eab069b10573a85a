"""Shows long work as it goes: a live line on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from otsing.admin import status
from otsing.admin.installation import Installation, Tick
from otsing.model.wording import counted
from otsing_cli.terminal import plain, say

if TYPE_CHECKING:
    from rich.status import Status

_LIVE_SECONDS = 0.25
_LOG_SECONDS = 5


@contextmanager
def showing(describe: Callable[[], str]) -> Iterator[Tick]:
    """Nothing is shown, and `describe` is not called, until the work first ticks."""
    if not sys.stderr.isatty():
        yield _every(_LOG_SECONDS, describe, say)
        return
    from rich.console import Console
    from rich.text import Text  # a plain string would be read as markup

    with ExitStack() as stack:

        @cache
        def line() -> "Status":
            return stack.enter_context(Console(stderr=True).status(""))

        yield _every(_LIVE_SECONDS, describe, lambda text: line().update(Text(text)))


def crawling(installation: Installation) -> str:
    now = status.progress(installation)
    line = f"{counted(now.stored, 'page')} stored; {counted(now.due, 'URL')} due of {now.known:,}"
    return line + ("; indexing" if now.queued and not now.due else "") + _waiting(now)


def importing(installation: Installation) -> str:
    now = status.progress(installation)
    return f"Importing: {counted(now.known, 'URL')} known, {counted(now.queued, 'message')} queued"


def indexing(installation: Installation) -> str:
    now = status.progress(installation)
    return f"Indexing: {counted(now.queued, 'message')} queued{_waiting(now)}"


def _waiting(now: status.CrawlProgress) -> str:
    if now.index_fault and now.queued:
        return f". {plain(now.index_fault)}"
    return f"; {counted(now.to_embed, 'page')} to embed" if now.to_embed else ""


def _every(seconds: float, describe: Callable[[], str], show: Callable[[str], None]) -> Tick:
    next_at, last = time.monotonic() + seconds, ""

    def tick() -> None:
        nonlocal next_at, last
        if time.monotonic() >= next_at:
            next_at, before, last = time.monotonic() + seconds, last, describe()
            if last != before:
                show(last)

    return tick
