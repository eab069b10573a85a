"""The crawl's totals over time, for the console's charts, in one row of bounded size."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from otsing.model.clock import DAY, HOUR, is_future
from otsing.model.row import Row
from otsing.model.url_record import is_broken, totals_under
from otsing.storage.rows import Rows

MAX_SAMPLES = 100  # which keeps the row within one read unit of DynamoDB

_ID = "main"
_LEAST_SECONDS = 10


class Sample(NamedTuple):
    at: int
    known: int
    stored: int
    broken: int

    @classmethod
    def of(cls, totals: Mapping[str, int], now: float) -> "Sample":
        broken = sum(n for cause, n in totals_under("cause:", totals).items() if is_broken(cause))
        return cls(int(now), totals.get("known", 0), totals.get("stored", 0), broken)


@dataclass(frozen=True)
class CrawlHistory(Row):
    kind = "history"

    samples: tuple[Sample, ...] = ()  # the oldest first


def read(rows: Rows) -> tuple[Sample, ...]:
    return (rows.get(CrawlHistory, _ID) or CrawlHistory()).samples


def record(rows: Rows, totals: Mapping[str, int], now: float) -> None:
    """Keep the totals if a sample is due: often at first, later hourly, and daily at rest."""
    sample = Sample.of(totals, now)
    if sample.known:
        rows.change(CrawlHistory, _ID, lambda old: with_sample(old or CrawlHistory(), sample))


def with_sample(history: CrawlHistory, new: Sample) -> CrawlHistory:
    samples = tuple(sample for sample in history.samples if not is_future(sample.at, new.at))
    if samples == history.samples and samples and new.at - samples[-1].at < _interval(samples, new):
        return history
    return CrawlHistory(_thinned((*samples, new)))


def _interval(samples: tuple[Sample, ...], new: Sample) -> float:
    if samples[-1]._replace(at=new.at) == new:
        return DAY
    return min(HOUR, max(_LEAST_SECONDS, (new.at - samples[0].at) / 10))


def _thinned(samples: tuple[Sample, ...]) -> tuple[Sample, ...]:
    """Drops the sample that leaves the smallest gap for its age, so the past grows coarser."""
    if len(samples) <= MAX_SAMPLES:
        return samples

    def gap(number: int) -> float:
        before, own, after = samples[number - 1 : number + 2]
        return (after.at - before.at) / (samples[-1].at - own.at)

    dropped = min(range(1, len(samples) - 1), key=gap)
    return samples[:dropped] + samples[dropped + 1 :]
