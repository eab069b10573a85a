"""The Chrome DevTools Protocol, over the pipes of `--remote-debugging-pipe`.

Each message is JSON that ends in a zero byte. A pipe, unlike a port, is open to no other process.
"""

import json
import os
import select
from itertools import count
from typing import Any

Json = dict[str, Any]

_READ_BYTES = 2**20


class BrowserError(Exception):
    """The browser has died, hung or refused a command. The message is a part of a sentence."""


class PastLimit(BrowserError):
    """The page has taken more time or memory than it may, as it would again."""


class DevTools:
    """Owns the two file descriptors."""

    def __init__(self, reading: int, writing: int) -> None:
        self._reading, self._writing = reading, writing
        self._poll = select.poll()
        self._poll.register(reading, select.POLLIN)
        self._buffer = bytearray()
        self._ids = count(1)

    def send(self, method: str, session: str | None = None, **params: object) -> int:
        """Returns the id that the answer will have."""
        id = next(self._ids)
        message = {"id": id, "method": method, "params": params}
        data = json.dumps(message | ({"sessionId": session} if session else {})).encode() + b"\0"
        left = memoryview(data)
        try:
            while left:
                left = left[os.write(self._writing, left) :]
        except BrokenPipeError:
            raise BrowserError("the browser has stopped") from None
        return id

    def receive(self, timeout: float) -> Json | None:
        """The next answer or event, or None if the browser is silent for that many seconds."""
        searched = 0
        while (end := self._buffer.find(0, searched)) < 0:
            if not self._poll.poll(timeout * 1000):
                return None
            if not (data := os.read(self._reading, _READ_BYTES)):
                raise BrowserError("the browser has stopped")
            searched = len(self._buffer)
            self._buffer += data
        message: Json = json.loads(self._buffer[:end].decode(errors="replace"))
        del self._buffer[: end + 1]
        return message

    def close(self) -> None:
        os.close(self._reading)
        os.close(self._writing)
