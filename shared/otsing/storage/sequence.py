"""Times that put readings of the stores in order, even after a clock has been set back."""

import time
from dataclasses import dataclass

from otsing.model.row import Row
from otsing.storage.rows import Rows

_ID = "main"


@dataclass(frozen=True)
class LatestTime(Row):
    kind = "sequence"
    is_quiet = True

    microseconds: int = 0


def next_time(rows: Rows) -> float:
    """The time now, or later: a call that begins after another has ended gets a greater one.

    A bare counter would not do, since it goes back when a power cut loses the table's last writes.
    """
    seen = rows.get(LatestTime, _ID)
    later = LatestTime(max(time.time_ns() // 1000, seen.microseconds + 1 if seen else 0))
    # A caller that loses the race takes the winner's time, so many callers never queue here.
    latest = rows.change(LatestTime, _ID, lambda old: later if old == seen else old)
    return (latest or later).microseconds / 1e6
