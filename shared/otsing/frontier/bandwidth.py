"""The cap on the robot's average bandwidth: no request starts until the bytes so far are paid for.

Every download pushes that time forward. It is spread over several rows, so that none is written by
every fetcher: the latest of their `origin`s, plus the sum of their `spent`.
"""

import math
import random
import statistics
import threading
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from otsing.model.clock import Clock
from otsing.model.row import Row, stored_as
from otsing.model.settings import CrawlSettings
from otsing.storage.rows import Rows

_STRIPES = ("main", *map(str, range(1, 16)))
_SYNC_SECONDS = 1.0
_MAX_UNWRITTEN = 0.1  # seconds of the cap
_USUAL_BYTES = 30_000  # of an answer, until some have been counted
_MEAN_OF = 100  # requests, about, in a stripe's moving average


@dataclass(frozen=True)
class Bandwidth(Row):
    kind = "bandwidth"

    origin: Annotated[float, stored_as("free_at")] = 0  # moves on when the cap has gone unused
    spent: float = 0  # seconds of the whole cap
    mean_bytes: int = _USUAL_BYTES


class BandwidthUse(NamedTuple):
    free_at: float = 0  # when all that was downloaded so far will have been paid for
    seconds_a_request: float = 0


def usage(rows: Rows, crawl: CrawlSettings) -> BandwidthUse:
    if not crawl.max_mbit_per_s:
        return BandwidthUse()
    stripes = rows.get_many(Bandwidth, _STRIPES).values() or [Bandwidth()]
    mean_bytes = statistics.mean(stripe.mean_bytes for stripe in stripes)
    return BandwidthUse(_free_at(stripes), _seconds(mean_bytes, crawl))


def forget(rows: Rows) -> None:
    rows.change_many(Bandwidth, dict.fromkeys(_STRIPES, lambda _: None))


@dataclass
class _Downloads:
    requests: int = 0
    size: int = 0
    seconds: float = 0
    free_at: float = 0  # had there been no others


class BandwidthMeter:
    """One process's part. Its threads see each other's downloads at once.

    It writes small ones together, and reads the other processes' once a second. Call `flush` when
    the threads are done.
    """

    def __init__(self, rows: Rows, clock: Clock) -> None:
        self._rows, self._clock = rows, clock
        self._lock = threading.Lock()
        self._unwritten = _Downloads()
        self._free_at, self._synced_at = 0.0, -math.inf

    def free_at(self, crawl: CrawlSettings) -> float:
        if not crawl.max_mbit_per_s:
            return 0
        with self._lock:
            if self._clock.now() >= self._synced_at + _SYNC_SECONDS:
                self._sync()
            return self._free_at

    def spend(self, crawl: CrawlSettings, size: int, started_at: float) -> None:
        if not crawl.max_mbit_per_s:
            return
        with self._lock:
            own, seconds = self._unwritten, _seconds(size, crawl)
            own.requests += 1
            own.size += size
            own.seconds += seconds
            own.free_at = max(own.free_at, started_at) + seconds
            self._free_at = max(self._free_at, started_at) + seconds
            if own.seconds >= _MAX_UNWRITTEN:
                self._sync()

    def flush(self) -> None:
        with self._lock:
            if self._unwritten.requests:
                self._sync()

    def _sync(self) -> None:
        stripes, own = self._rows.get_many(Bandwidth, _STRIPES).values(), self._unwritten
        origin = own.free_at - own.seconds - sum(stripe.spent for stripe in stripes)

        def added(old: Bandwidth | None) -> Bandwidth:
            stripe = old or Bandwidth()
            mean = (stripe.mean_bytes * _MEAN_OF + own.size) // (_MEAN_OF + own.requests)
            return Bandwidth(max(stripe.origin, origin), stripe.spent + own.seconds, mean)

        if own.requests:
            self._rows.change(Bandwidth, random.choice(_STRIPES), added)
        self._free_at = max(_free_at(stripes) + own.seconds, own.free_at)
        self._unwritten, self._synced_at = _Downloads(), self._clock.now()


def _free_at(stripes: Collection[Bandwidth]) -> float:
    latest = max((stripe.origin for stripe in stripes), default=0)
    return latest + sum(stripe.spent for stripe in stripes)


def _seconds(size: float, crawl: CrawlSettings) -> float:
    return size * 8 / (crawl.max_mbit_per_s * 1_000_000)
