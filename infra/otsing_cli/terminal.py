"""What commands print beside their results."""

import os
import re
import sys
import threading
from typing import NoReturn

import click

_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """Text from a page or a server, with nothing left in it that a terminal would obey."""
    return _CONTROLS.sub(" ", text)


def say(line: str) -> None:
    click.echo(plain(line), err=True)


def leave(status: int) -> NoReturn:
    """Exit without waiting for fetchers. What they were doing is still due, as after a kill."""
    if threading.active_count() > 1:
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)
