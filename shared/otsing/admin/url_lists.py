"""Reading many URLs' rows: those of some hosts, or those with some causes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from otsing.model.chunking import chunks
from otsing.model.host_record import HostName
from otsing.model.row import Row
from otsing.model.url_record import Cause, UrlRecord, cause_list, host_queue, totals_under
from otsing.storage import listings
from otsing.storage.rows import Rows

_READERS = 16  # hosts whose rows are read at once, since on a stack each read is a wait
_ROWS_A_READ = 1000
_ID = "main"


@dataclass(frozen=True)
class CausesListed(Row):
    """It exists once the URLs that an earlier release wrote are in `cause_list` too."""

    kind = "causes-listed"


def all_hosts(rows: Rows) -> list[str]:
    return [each.name for each in rows.walk(HostName, HostName.PARTITION)]


def of_hosts(
    rows: Rows, hosts: Sequence[str], *, after: str = "", before: str | None = None
) -> Iterator[UrlRecord]:
    """These hosts' rows, or those between two places in their queues.

    A row that a crawl moves meanwhile may be missed, or come twice.
    """

    def read(place: tuple[str, str]) -> tuple[list[UrlRecord], str | None]:
        queue = host_queue(place[0])
        return rows.query(UrlRecord, queue, after=place[1], before=before, limit=_ROWS_A_READ)

    waiting = [(host, after) for host in reversed(hosts)]
    with ThreadPoolExecutor(_READERS) as pool:
        while places := waiting[: -_READERS - 1 : -1]:
            del waiting[-_READERS:]
            for (host, _), (records, end) in zip(places, pool.map(read, places), strict=True):
                yield from records
                if end:
                    waiting.append((host, end))


def causes(rows: Rows) -> dict[str, int]:
    """How many URLs have each."""
    return totals_under("cause:", rows.table.totals())


def with_causes(
    rows: Rows, is_wanted: Callable[[str], bool], hosts: Sequence[str] = ()
) -> Iterator[UrlRecord]:
    """The rows with such causes, on these hosts if any are named. No other row is read."""
    _list_earlier_urls(rows)
    # The totals leave out the robot's wrong guesses, whose causes may be no other URL's.
    for cause in sorted(filter(is_wanted, {*causes(rows), *Cause})):
        ids = (id for host in hosts or [""] for id in _listed(rows, cause, host))
        for some in chunks(ids, _ROWS_A_READ):
            found = rows.get_many(UrlRecord, some)
            yield from (found[id] for id in some if id in found and found[id].cause == cause)


def _listed(rows: Rows, cause: str, host: str = "") -> Iterator[str]:
    after, before = (f"{host} ", f"{host} ~") if host else ("", None)
    while found := rows.table.query(
        cause_list(cause), after=after, before=before, limit=_ROWS_A_READ
    ):
        yield from (entry.sort_key.rpartition(" ")[2] for entry in found)
        after = found[-1].sort_key


def _list_earlier_urls(rows: Rows) -> None:
    if rows.get(CausesListed, _ID):
        return
    if any(sum(1 for _ in _listed(rows, cause)) < n for cause, n in causes(rows).items()):
        places = filter(None, (record.listing() for record in of_hosts(rows, all_hosts(rows))))
        for some in chunks(places, _ROWS_A_READ):
            listings.add(rows.table, some)
    rows.put(_ID, CausesListed())
