"""A log in a Lambda function's own log group.

The function prints a line, and Lambda ships it to CloudWatch Logs. So the writer needs no right
and makes no call, and nothing is left in a buffer when Lambda freezes the process.
"""

import sys
from collections.abc import Iterator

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
        pages = self._clients.logs.get_paginator("filter_log_events").paginate(
            logGroupName=self._group, startTime=int(since * 1000), filterPattern=_MARK
        )
        for page in pages:
            if events := page["events"]:  # a page may be empty though more follow
                printed = (line for event in events for line in event["message"].split("\n"))
                marked = (line.partition(" ") for line in printed)
                lines = "".join(f"{rest}\n" for first, _, rest in marked if first == _MARK)
                yield LogChunk(lines.encode(), events[-1]["timestamp"] / 1000)

    def discard(self, before: float) -> None:
        """CloudWatch deletes no single line: they go with the log group's retention."""
