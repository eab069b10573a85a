"""The few hosts that `status` names, kept as the crawl goes so that it need not read them all."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from otsing.model.clock import DAY
from otsing.model.host_record import HostRecord
from otsing.model.row import Row
from otsing.model.settings import CrawlSettings
from otsing.storage.rows import Rows

_ID = "main"
_LENGTH = 20
_NOTABLE = 1.5  # a figure is rewritten when it has changed by this factor
_QUICK_SECONDS = 0.005  # below this, differences are noise


@dataclass(frozen=True)
class Watchlist(Row):
    kind = "watchlist"

    slowest: Mapping[str, float] = field(default_factory=dict)  # seconds an answer
    largest: Mapping[str, float] = field(default_factory=dict)  # days to visit every page


def days_to_visit(host: HostRecord, crawl: CrawlSettings) -> float:
    seconds = host.pages * (host.delay(crawl) + host.answer_seconds)
    return seconds / DAY * 7 / len(set(crawl.days))


def note(rows: Rows, hosts: Iterable[HostRecord], crawl: CrawlSettings) -> None:
    """For the dispatcher, which reads every host that has been fetched from, and has no rival."""
    answering = [host for host in hosts if host.answer_seconds]

    def change(old: Watchlist | None) -> Watchlist:
        slowest, largest = (old.slowest, old.largest) if old else ({}, {})
        for host in answering:
            slowest = _with(slowest, host.name, max(host.answer_seconds, _QUICK_SECONDS))
            largest = _with(largest, host.name, days_to_visit(host, crawl))
        return Watchlist(slowest, largest)

    if answering:
        rows.change(Watchlist, _ID, change)


def watched(rows: Rows) -> list[HostRecord]:
    names = rows.get(Watchlist, _ID) or Watchlist()
    return list(rows.get_many(HostRecord, {*names.slowest, *names.largest}).values())


def _with(top: Mapping[str, float], name: str, figure: float) -> Mapping[str, float]:
    if name in top:
        notable = not top[name] / _NOTABLE <= figure <= top[name] * _NOTABLE
    else:
        notable = len(top) < _LENGTH or figure > min(top.values()) * _NOTABLE
    if not notable:
        return top
    return dict(sorted({**top, name: figure}.items(), key=lambda pair: -pair[1])[:_LENGTH])
