"""Where the figures are kept: a Parquet summary for each day, and the log for what came since.

A summary's key says up to which hour it counts, as in `searches/1/2026-03-01/14.parquet`. The last
key therefore says where the log takes over, and no line is counted twice or missed.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from otsing.model.clock import DAY, HOUR
from otsing.model.errors import NewerFormat
from otsing.storage import Bucket
from otsing.storage.log import Log

FORMAT = 1
PREFIX = "searches/"
OPENING_SECONDS = 20 * 60  # after a search, in which opening a result counts
# An hour is finished when its results can no longer be opened, and its last lines have arrived.
SETTLING_SECONDS = OPENING_SECONDS + 10 * 60
_SKEW_SECONDS = 15 * 60  # between two clocks that are both right enough for AWS
_KEY = re.compile(rf"{PREFIX}(\d+)/(\d{{4}}-\d\d-\d\d)/(\d\d)\.parquet")
_MOST_KEYS = 10_000  # more than the days that can be kept


class Summary(NamedTuple):
    day: int  # its first second, in UTC
    until: int  # it has the log's searches of that day from before this time, a whole hour

    @classmethod
    def at(cls, key: str) -> "Summary | None":
        if not (parts := _KEY.fullmatch(key)):
            return None
        version, date, hours = parts.groups()
        if version != str(FORMAT):
            raise NewerFormat("A summary of searches", version)
        day = int(datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp())
        return cls(day, day + int(hours) * HOUR)

    @property
    def key(self) -> str:
        date, hours = datetime.fromtimestamp(self.day, UTC).date(), (self.until - self.day) // HOUR
        return f"{PREFIX}{FORMAT}/{date}/{hours:02}.parquet"

    @property
    def end(self) -> int:
        return self.day + DAY


@dataclass(frozen=True)
class History:
    """One installation's search figures, at one moment."""

    bucket: Bucket
    log: Log
    keep_days: int
    now: float
    # By page id, the URLs of those of some pages that anyone may see. Only reports ask.
    public_urls: Callable[[Collection[str]], Mapping[str, str]] = lambda ids: {}

    def start(self, days: int | None = None) -> int:
        """The first hour that reaches into the last `days`, and has not wholly expired."""
        span = self.keep_days if days is None else min(days, self.keep_days)
        return whole_hour(self.now - span * DAY)

    def summaries(self) -> list[Summary]:
        """The oldest first. A day has two if a roll-up is between writing and deleting."""
        return list(filter(None, map(Summary.at, self.bucket.keys(PREFIX, limit=_MOST_KEYS))))

    def is_ahead(self, summary: Summary) -> bool:
        """Whether its key claims hours that have not finished, so that the clock has gone back."""
        return summary.until > max(summary.day, self.now - SETTLING_SECONDS + _SKEW_SECONDS)

    def counted_until(self, summaries: Iterable[Summary]) -> int:
        """The time from which the log takes over."""
        claims = (each for each in summaries if each.until > each.day and not self.is_ahead(each))
        return max((summary.until for summary in claims), default=0)


def newest_of_each_day(summaries: Iterable[Summary]) -> list[Summary]:
    return list({each.day: each for each in summaries}.values())


def whole_hour(time: float) -> int:
    return int(time // HOUR * HOUR)
