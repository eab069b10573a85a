"""While the index takes no writes: why not, and how long the work waits before its next try."""

import logging
from dataclasses import dataclass

from otsing.model.errors import IndexDown
from otsing.model.row import Row
from otsing.storage import MAX_DELAY
from otsing.storage.rows import Rows

_log = logging.getLogger(__name__)

_ID = "main"
_MIN_PAUSE = 10
_PAUSE_SHARE = 0.1  # of the outage so far, so that work goes on soon after a short one
_GRACE = 30  # seconds after the last retry was due; with no failure by then, the outage is over


@dataclass(frozen=True)
class Outage(Row):
    kind = "outage"

    cause: str
    since: float
    retry_at: float


def pause_after(rows: Rows, error: IndexDown, now: float) -> float:
    """Note a failed write. Returns the seconds to wait, which grow as the outage goes on."""
    ongoing = current(rows, now)
    if not ongoing or ongoing.cause != str(error):
        _log.warning("%s", error)
    since = ongoing.since if ongoing else now
    pause = min(max((now - since) * _PAUSE_SHARE, _MIN_PAUSE), MAX_DELAY)
    rows.put(_ID, Outage(str(error), since, now + pause))
    return pause


def current(rows: Rows, now: float) -> Outage | None:
    outage = rows.get(Outage, _ID)
    # One whose retry is further off than any pause was noted while the clock was fast.
    return outage if outage and -_GRACE <= outage.retry_at - now <= MAX_DELAY else None
