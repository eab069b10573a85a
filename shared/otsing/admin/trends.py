"""The crawl and the searches over time."""

from dataclasses import dataclass

from otsing.admin import searches
from otsing.admin.installation import Installation
from otsing.analytics.reports import DayFigures, by_day
from otsing.model.clock import DAY
from otsing.model.url_record import totals_under
from otsing.process import history
from otsing.process.history import Sample
from otsing.storage import control


@dataclass(frozen=True)
class Trends:
    samples: list[Sample]  # the oldest first; the last is of now
    pages_by_age: dict[int, int]  # days since each was last fetched, or found unchanged
    searches: list[DayFigures]  # of the last month, the oldest first
    is_paused: bool


def trends(installation: Installation) -> Trends:
    connections = installation.connections(index=False)
    rows, now, totals = connections.rows, connections.clock.now(), connections.table.totals()
    confirmed = totals_under("day:", totals)
    return Trends(
        [*history.read(rows), Sample.of(totals, now)],
        {int(now // DAY) - int(day): pages for day, pages in confirmed.items()},
        by_day(searches.history(connections)),
        control.read(rows).paused,
    )
