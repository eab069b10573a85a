"""Mends the hosts' counts of pages. They are written after the pages, so a kill can part them."""

from otsing.connections import Connections
from otsing.frontier.ledger import Ledger
from otsing.model import host_record
from otsing.model.host_record import HostRecord, Mood
from otsing.model.url_record import UrlRecord, lane


def mend(connections: Connections) -> None:
    """Count hosts' pages anew until they add up. Nothing may be fetched or parsed meanwhile."""
    rows = connections.rows

    def adds_up() -> bool:
        totals = rows.table.totals()
        return totals.get("stored", 0) == totals.get("pages by host", 0)

    if adds_up():
        return
    ledger = Ledger(connections)
    for host in sorted(rows.walk(HostRecord, host_record.LANE), key=_innocence):
        stored = sum(record.stored for record in rows.walk(UrlRecord, lane(host.name)))
        if stored != host.pages:
            ledger.gained[host.name] = stored - host.pages
            ledger.close()
            if adds_up():
                return


def _innocence(host: HostRecord) -> tuple[bool, bool]:
    return not host.lease, host.mood is Mood.ASLEEP
