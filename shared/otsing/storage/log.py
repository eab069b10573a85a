"""A log: the one store that the search function writes to, since a line takes no round trip."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol


class LogChunk(NamedTuple):
    lines: bytes  # each ends with a line feed, but for one whose writer was cut short
    until: float  # every line from before this time is in this chunk or an earlier one


class Log(Protocol):
    """Lines of ASCII text, which any number of processes append to."""

    def append(self, line: str, now: float) -> None: ...

    def read(self, since: float) -> Iterator[LogChunk]:
        """The lines from that time on, and perhaps some earlier ones, the oldest first."""

    def discard(self, before: float) -> None:
        """Let the log drop the lines from before that time, which have been counted."""

    def erase(self, before: float) -> None:
        """Delete the lines from before that time, which may no longer be kept."""


class NoLog:
    """For connections that serve no visitor."""

    def append(self, line: str, now: float) -> None:
        pass

    def read(self, since: float) -> Iterator[LogChunk]:
        return iter(())

    def discard(self, before: float) -> None:
        pass

    def erase(self, before: float) -> None:
        pass
