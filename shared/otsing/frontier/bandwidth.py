"""The cap on the robot's average bandwidth: every download pushes one shared time forward."""

from dataclasses import dataclass

from otsing.model.row import Row
from otsing.model.settings import CrawlSettings
from otsing.storage.rows import Rows

_ID = "main"


@dataclass(frozen=True)
class Bandwidth(Row):
    kind = "bandwidth"

    free_at: float = 0


def free_at(rows: Rows, crawl: CrawlSettings) -> float:
    """When all that was downloaded so far will have been paid for."""
    spent = rows.get(Bandwidth, _ID) if crawl.max_mbit_per_s else None
    return spent.free_at if spent else 0


def spend(rows: Rows, crawl: CrawlSettings, size: int, started_at: float) -> None:
    if crawl.max_mbit_per_s:
        seconds = size * 8 / (crawl.max_mbit_per_s * 1_000_000)
        rows.change(
            Bandwidth,
            _ID,
            lambda old: Bandwidth(max(old.free_at if old else 0, started_at) + seconds),
        )
