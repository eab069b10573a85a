"""One round of the dispatcher: sends what can be fetched soon, each run delayed to its slot."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from otsing.connections import Connections
from otsing.frontier import bandwidth, demand
from otsing.frontier.demand import Demand
from otsing.frontier.timetable import Timetable, without_lost
from otsing.model import host_record
from otsing.model.host_record import Booking, HostRecord
from otsing.model.row import time_place
from otsing.storage import Backlog, control
from otsing.storage.rows import Change

MAX_HOSTS = 2000  # in a round; those that have waited longest go first
MAX_UNPARSED = 5000  # fetched pages; past this the robot waits for the indexer
_LOOKS_AT_ONCE = 16
_USUAL_PARSING_LAG = 60  # seconds


@dataclass(frozen=True)
class Round:
    runs: int = 0
    busy: bool = False  # some host has work that is due, queued or leased
    rest: str | None = None  # why nothing may be fetched now


def dispatch(connections: Connections, interval: float) -> Round:
    """`interval` is the time until the next round, or 0 if a round follows every run."""
    rows, now = connections.rows, connections.clock.now()
    state = control.read(rows)
    if rest := state.rest(now):
        return Round(rest=rest)
    backlog = connections.queues.pages.backlog()
    if backlog.size > MAX_UNPARSED:
        return Round(busy=True)

    crawl, totals = state.settings.crawl, connections.table.totals()
    timetable = Timetable(crawl, now, interval, bandwidth.free_at(rows, crawl))
    parsed_until = _parsed_until(backlog, now)
    hosts, _ = rows.lane(
        HostRecord, host_record.LANE, before=time_place(now) + "~", limit=MAX_HOSTS
    )

    def look(host: HostRecord) -> Demand:
        host = without_lost(host, now)
        return demand.of_host(rows, host, timetable.room(host), crawl, now, parsed_until)

    with ThreadPoolExecutor(_LOOKS_AT_ONCE) as pool:  # threads pay only on a remote table
        demands = list((pool.map if interval else map)(look, hosts))
    granted = demand.within_budget(demands, crawl, totals, parsed=not backlog.size)
    plans = {each.host.name: (each, timetable.book(each.host, each.chosen())) for each in granted}

    changes = {
        name: _booked(timetable, each, [booking for booking, _ in runs])
        for name, (each, runs) in plans.items()
    }
    after = rows.change_many(HostRecord, changes)
    made = {booking.id for host in after.values() if host for booking in host.bookings}
    messages = [
        message for _, runs in plans.values() for booking, message in runs if booking.id in made
    ]
    connections.queues.frontier.send(messages)
    return Round(len(messages), busy=bool(hosts or totals.get("busy hosts")))


def _booked(timetable: Timetable, demand: Demand, bookings: list[Booking]) -> Change[HostRecord]:
    seen = demand.host

    def change(old: HostRecord | None) -> HostRecord | None:
        host = old and without_lost(old, timetable.now)
        if not host or not set(host.bookings) <= set(seen.bookings):
            return old  # another dispatcher was quicker
        # If a run has ended since the look, or the host was woken, what we saw may be out of date.
        has_work = demand.has_work or (host.bookings, host.mood) != (seen.bookings, seen.mood)
        host = replace(host, bookings=(*host.bookings, *bookings))
        return timetable.after_look(host, has_work=has_work, next_due=demand.next_due)

    return change


def _parsed_until(backlog: Backlog, now: float) -> float:
    if not backlog.size:
        return math.inf
    return now - _USUAL_PARSING_LAG if backlog.oldest is None else backlog.oldest
