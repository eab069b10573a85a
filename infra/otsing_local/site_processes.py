"""Serves the site from further processes under load, since Python gives each one a single core.

They all accept from the one listening socket. Each ends when its pipe from the command closes.
"""

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, Pipe

from otsing_functions.binding import Event
from otsing_local import gateway, server
from otsing_local.gateway import Function

_MOST = min(8, os.cpu_count() or 1) - 1  # beside the command's own
_WINDOW_SECONDS = 2.0  # longer than a new process takes to start
_BUSY_SHARE = 0.25  # of one core
_OVERLAPPING_SHARE = 0.1  # of the requests; a core more is no help to one visitor at a time


@dataclass
class _Window:
    began: float = field(default_factory=time.monotonic)
    requests: int = 0
    overlapping: int = 0
    cpu_seconds: float = 0


class SiteProcesses:
    def __init__(self, listener: socket.socket, recipe: Callable[[], Callable[[], Function]]):
        """`recipe` gives something that can be pickled, and that makes the function when called."""
        self._listener, self._recipe = listener, recipe
        self._lock = threading.Lock()
        self._started: list[tuple[subprocess.Popen[bytes], Connection]] = []
        self._in_flight, self._window = 0, _Window()

    def watching(self, function: Function) -> Function:
        """Only CPU time counts: a core more helps no other wait."""

        def watched(event: Event) -> Event:
            with self._lock:
                overlaps, self._in_flight = self._in_flight > 0, self._in_flight + 1
            began = time.thread_time()
            try:
                return function(event)
            finally:
                with self._lock:
                    self._in_flight -= 1
                    self._count(time.thread_time() - began, overlaps)

        return watched

    def close(self) -> None:
        with self._lock:
            for _, pipe in self._started:
                pipe.close()
            for process, _ in self._started:
                process.wait()

    def _count(self, cpu_seconds: float, overlaps: bool) -> None:
        window = self._window
        window.requests += 1
        window.overlapping += overlaps
        window.cpu_seconds += cpu_seconds
        if (seconds := time.monotonic() - window.began) < _WINDOW_SECONDS:
            return
        self._started = [each for each in self._started if each[0].poll() is None]
        is_busy = window.cpu_seconds > _BUSY_SHARE * seconds
        is_crowded = window.overlapping > _OVERLAPPING_SHARE * window.requests
        if is_busy and is_crowded and len(self._started) < _MOST:
            self._start()
        self._window = _Window()

    def _start(self) -> None:
        ours, theirs = Pipe()
        handles = [self._listener.fileno(), theirs.fileno()]
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *map(str, handles)],
                pass_fds=handles,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the command
            )
        ours.send(self._recipe())
        self._started.append((process, ours))


def _serve(listener: socket.socket, command: Connection) -> None:
    with server.hosting(gateway.relaying(command.recv()()), listener), suppress(EOFError):
        command.recv()


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), Connection(int(sys.argv[2])))
