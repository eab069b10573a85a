"""SIGTERM ends a command as Ctrl-C does, and also whatever the command has started."""

import signal
from collections.abc import Callable

import click

# Not an `Event`: a second signal's handler may run inside the first's, and would wait for its lock.
received = False


class _Terminated(KeyboardInterrupt):
    """Under `python -m`, a plain one that leaves an `exec` makes the process die of SIGINT at its
    end, even if it was caught. Importing a dataclass runs `exec`.
    """


def listen() -> None:
    def interrupt(number: int, frame: object) -> None:
        global received
        if not received:  # a second one would cut the ending short
            received = True
            raise _Terminated

    signal.signal(signal.SIGTERM, interrupt)


def also(end: Callable[[], None]) -> None:
    """Call `end` once the current command has ended, if it was by SIGTERM."""
    click.get_current_context().call_on_close(lambda: end() if received else None)
