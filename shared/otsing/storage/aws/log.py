"""A log in a Lambda function's own log group.

The function prints a line, and Lambda ships it to CloudWatch Logs. So the writer needs no right
and makes no call, and nothing is left in a buffer when Lambda freezes the process.
"""

import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from otsing.storage.aws.clients import Clients
from otsing.storage.log import LogChunk

_MARK = "OTSING_LOG"  # tells these lines from the rest of the function's output


class CloudWatchLog:
    def __init__(self, clients: Clients, group: str) -> None:
        self._clients = clients
        self._group = group

    def append(self, line: str, now: float) -> None:
        sys.stdout.write(f"{_MARK} {line}\n")
        sys.stdout.flush()

    def read(self, since: float) -> Iterator[LogChunk]:
        for events in self._events(filterPattern=_MARK, startTime=int(since * 1000)):
            printed = (line for event in events for line in event["message"].split("\n"))
            marked = (line.partition(" ") for line in printed)
            lines = "".join(f"{rest}\n" for first, _, rest in marked if first == _MARK)
            yield LogChunk(lines.encode(), events[-1]["timestamp"] / 1000)

    def discard(self, before: float) -> None:
        """They stay, since the function's own messages would go with them."""

    def erase(self, before: float) -> None:
        """CloudWatch deletes only whole streams. Each is one process's output, of a few hours."""
        logs, deleted = self._clients.logs, set[str]()
        until = {"endTime": max(0, int(before * 1000))} if math.isfinite(before) else {}
        while events := next(self._events(filterPattern=_MARK, **until), None):
            streams = {event["logStreamName"] for event in events}
            if streams <= deleted:  # a search can still find what has just been deleted
                return
            for stream in streams - deleted:
                with suppress(logs.exceptions.ResourceNotFoundException):
                    logs.delete_log_stream(logGroupName=self._group, logStreamName=stream)
            deleted |= streams

    def messages(self, since: float) -> Iterator[tuple[float, str]]:
        """All that the function and Lambda have printed, each message with its time."""
        for events in self._events(startTime=int(since * 1000)):
            yield from ((event["timestamp"] / 1000, event["message"]) for event in events)

    def _events(self, **filters: str | int) -> Iterator[list[dict[str, Any]]]:
        pages = self._clients.logs.get_paginator("filter_log_events").paginate(
            logGroupName=self._group, **filters
        )
        return (page["events"] for page in pages if page["events"])  # more may follow an empty one
