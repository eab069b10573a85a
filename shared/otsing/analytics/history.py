"""Where the figures are kept: a Parquet summary for each day, and the log for what came since.

A summary's key says up to which hour it counts, as in `searches/1/2026-03-01/14.parquet`. The last
key therefore says where the log takes over, and no line is counted twice or missed.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from otsing.model.clock import DAY, HOUR
from otsing.model.errors import NewerFormat
from otsing.storage import Bucket
from otsing.storage.log import Log

FORMAT = 1
PREFIX = "searches/"
_MOST_KEYS = 10_000  # more than the days that can be kept


class Summary(NamedTuple):
    day: int  # its first second, in UTC
    until: int  # it counts the day's searches from before this time, which is a whole hour

    @classmethod
    def at(cls, key: str) -> "Summary":
        version, date, hours = key.removeprefix(PREFIX).removesuffix(".parquet").split("/")
        if version != str(FORMAT):
            raise NewerFormat("A summary of searches", version)
        day = int(datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp())
        return cls(day, day + int(hours) * HOUR)

    @property
    def key(self) -> str:
        date, hours = datetime.fromtimestamp(self.day, UTC).date(), (self.until - self.day) // HOUR
        return f"{PREFIX}{FORMAT}/{date}/{hours:02}.parquet"


@dataclass(frozen=True)
class History:
    """One installation's search figures, at one moment."""

    bucket: Bucket
    log: Log
    keep_days: int
    now: float

    def start(self, days: int | None = None) -> int:
        """The first hour that reaches into the last `days`, and has not wholly expired."""
        span = self.keep_days if days is None else min(days, self.keep_days)
        return whole_hour(self.now - span * DAY)

    def summaries(self) -> list[Summary]:
        """The oldest first. A day has two if a roll-up is between writing and deleting."""
        keys = self.bucket.keys(PREFIX, limit=_MOST_KEYS)
        return [Summary.at(key) for key in keys if key.endswith(".parquet")]


def newest_of_each_day(summaries: list[Summary]) -> list[Summary]:
    return list({each.day: each for each in summaries}.values())


def whole_hour(time: float) -> int:
    return int(time // HOUR * HOUR)
