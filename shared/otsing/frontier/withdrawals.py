"""Hosts whose pages a new noindex or robots.txt rule has removed in bulk.

The rule is obeyed. But it is often a test site's, deployed by mistake, so `status` names the host,
and a few of the pages are tried again as after a failure. When one is back, all are fetched.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

from otsing.frontier import freshness, records, robots
from otsing.model.clock import DAY, is_future
from otsing.model.host_record import HostRecord
from otsing.model.messages import Backfill
from otsing.model.row import IndexKey, Row
from otsing.model.url_record import UrlRecord
from otsing.storage import Queue
from otsing.storage.rows import Rows

_PARTITION = "withdrawals"
_MANY = 10  # pages; fewer count too, if they are most of their host's
_SAMPLES = 3
_WATCHED_SECONDS = 7 * DAY


@dataclass(frozen=True)
class Withdrawal(Row):
    kind = "withdrawal"

    host: str
    since: float
    cause: str = ""
    pages: int = 0
    samples: tuple[str, ...] = ()  # their ids
    is_bulk: bool = False
    looks: int = 0
    looked_at: float = 0

    def is_over(self, now: float) -> bool:
        return now > self.since + _WATCHED_SECONDS

    def index_key(self) -> IndexKey | None:
        return IndexKey(_PARTITION, self.host) if self.is_bulk else None


def note(rows: Rows, withdrawn: Iterable[UrlRecord], now: float) -> None:
    """Call it once the hosts' counts are without these pages."""
    by_host = defaultdict(list)
    for record in withdrawn:
        by_host[record.host].append(record)
    left = {name: host.pages for name, host in rows.get_many(HostRecord, by_host).items()}

    def added(host: str, old: Withdrawal | None) -> Withdrawal:
        row = old if old and not old.is_over(now) else Withdrawal(host, now, looked_at=now)
        pages = row.pages + len(by_host[host])
        return replace(
            row,
            cause=by_host[host][-1].cause,
            pages=pages,
            samples=(*row.samples, *(record.id for record in by_host[host]))[:_SAMPLES],
            is_bulk=pages >= _MANY or pages > left.get(host, 0),
        )

    rows.change_many(Withdrawal, {host: partial(added, host) for host in by_host})


def listed(rows: Rows) -> list[Withdrawal]:
    return list(rows.walk(Withdrawal, _PARTITION))


def watch(rows: Rows, tasks: Queue, now: float, *, at_once: bool = False) -> None:
    """Look again where that is due, or `at_once`, and take back the pages that have returned."""
    for row in listed(rows):
        samples = rows.get_many(UrlRecord, row.samples).values()
        is_due = now >= row.looked_at + freshness.retry_pause(row.looks + 1)
        if any(record.parsed_digest for record in samples):
            tasks.send([Backfill(host=row.host, withdrawn=True).message()])
            _replace(rows, row, None)
        elif row.is_over(now):
            _replace(rows, row, None)
        elif at_once or is_due or is_future(row.looked_at, now):
            robots.expire(rows, [row.host])
            records.change(
                rows, dict.fromkeys(row.samples, lambda x: x and freshness.due_now(x)), now
            )
            _replace(
                rows,
                row,
                replace(row, since=min(row.since, now), looks=row.looks + 1, looked_at=now),
            )


def _replace(rows: Rows, seen: Withdrawal, new: Withdrawal | None) -> None:
    rows.change(Withdrawal, seen.host, lambda old: new if old == seen else old)
