"""`max_per_address`: a host needs one of its address's seats for each request.

While an address has no more hosts than seats, each keeps its seat, which costs no write. Once it
is crowded, a seat is taken and left around every request.
"""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from otsing.model.host_record import HostRecord
from otsing.model.row import Row
from otsing.storage.rows import Rows


@dataclass(frozen=True)
class Seats(Row):
    kind = "seats"

    tickets: Mapping[str, str] = field(default_factory=dict)  # by host
    crowded: bool = False

    def without(self, tickets: Mapping[str, str]) -> "Seats":
        left = {host: mine for host, mine in self.tickets.items() if tickets.get(host) != mine}
        return replace(self, tickets=left)


def take(rows: Rows, address: str, host: str, limit: int, now: float) -> Seats | None:
    """The address's seats if the host now has one. The host must be leased."""
    ticket = uuid.uuid4().hex[:6]

    def sit(old: Seats | None) -> Seats:
        seats = old or Seats()
        if len(seats.tickets.keys() - {host}) >= limit:
            others = {name: theirs for name, theirs in seats.tickets.items() if name != host}
            return Seats(others, crowded=True)
        if host in seats.tickets and not seats.crowded:
            return seats
        return replace(seats, tickets={**seats.tickets, host: ticket})

    seats = rows.change(Seats, address, sit) or Seats()
    if host not in seats.tickets:
        # A holder with no lease is not fetching. If it has taken one since we looked, it has
        # found the address crowded and drawn a new ticket, which stays.
        holders = rows.get_many(HostRecord, seats.tickets.keys()).values()
        idle = {each.name: seats.tickets[each.name] for each in holders if not each.is_leased(now)}
        if idle:
            seats = rows.change(Seats, address, lambda old: sit(old and old.without(idle))) or seats
    return seats if host in seats.tickets else None


def leave(rows: Rows, address: str, host: str, taken: Seats) -> None:
    mine = {host: taken.tickets[host]}
    rows.change(Seats, address, lambda old: old.without(mine) if old and old.crowded else old)
