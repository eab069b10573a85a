"""SIGTERM ends a command as Ctrl-C does, and also whatever the command has started."""

import signal
import threading
from collections.abc import Callable

import click

received = threading.Event()


def listen() -> None:
    def interrupt(number: int, frame: object) -> None:
        received.set()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one would cut the ending short
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, interrupt)


def also(end: Callable[[], None]) -> None:
    """Call `end` once the current command has ended, if it was by SIGTERM."""
    click.get_current_context().call_on_close(lambda: end() if received.is_set() else None)
