"""What each host should be asked for next, within the crawl order and the page budgets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from otsing.frontier import order
from otsing.model.host_record import MARK_LENGTH, HostRecord
from otsing.model.row import time_place
from otsing.model.settings import CrawlSettings
from otsing.model.url_record import Shelf, UrlRecord, lane
from otsing.storage.rows import Rows

_ENDGAME = 200  # with fewer pages left in the budget, hosts go in step so that the best win


@dataclass(frozen=True)
class Demand:
    host: HostRecord
    room: int
    revisits: Sequence[UrlRecord] = ()
    new: Sequence[UrlRecord] = ()
    waiting: bool = False  # there is more, once pages under way have been parsed
    next_due: float = math.inf

    @property
    def has_work(self) -> bool:
        return bool(self.revisits or self.new or self.waiting or self.host.errands)

    def chosen(self) -> list[UrlRecord]:
        """Revisits and new URLs take turns, so that neither starves the other."""
        first, second = (self.new, self.revisits)[:: -1 if self.host.last_run_new else 1]
        mixed = chain.from_iterable(zip_longest(first, second))
        return [record for record in mixed if record][: self.room]


def of_host(
    rows: Rows, host: HostRecord, room: int, crawl: CrawlSettings, now: float, parsed_until: float
) -> Demand:
    """`parsed_until`: every page fetched before then has had its links added."""
    booked = {mark for booking in host.bookings for mark in booking.marked()}

    def first(shelf: Shelf, count: int, before: str = "") -> list[UrlRecord]:
        listed = rows.table.lane(
            lane(host.name), after=shelf, before=before or shelf.end, limit=count + len(booked)
        )
        ids = [id for key, _ in listed if (id := key.partition(":")[2])[:MARK_LENGTH] not in booked]
        found = rows.get_many(UrlRecord, ids[:count])
        return [found[id] for id in ids if id in found and found[id].shelf is shelf]

    count = max(room, 1)  # even with no room, it matters whether there is work
    revisits = first(Shelf.AGAIN, count)
    if len(revisits) < count:
        timed = first(Shelf.TIMED, count - len(revisits), Shelf.TIMED + time_place(now) + "~")
        revisits += [record for record in timed if record.is_due(now)]

    under_way = sum(booking.new for booking in host.bookings)
    allowed = (crawl.max_pages_per_host or math.inf) - host.pages - under_way
    unparsed = host.last_run_new if host.last_run_ended >= parsed_until else 0
    stride = order.stride(crawl.order, host.pages) - under_way - unparsed
    candidates = first(Shelf.NEW, int(max(1, min(count, allowed, stride)))) if allowed > 0 else []
    new: list[UrlRecord] = []
    for record in candidates if stride > 0 else ():
        if record.depth and record.found_at >= parsed_until:
            break  # an earlier page may yet bring a link that comes before this one
        new.append(record)

    demand = Demand(host, room, revisits, new, waiting=len(new) < len(candidates))
    if not revisits and not host.bookings and (upcoming := first(Shelf.TIMED, 1)):
        return replace(demand, next_due=upcoming[0].due_at)
    return demand


def within_budget(
    demands: Sequence[Demand], crawl: CrawlSettings, totals: Mapping[str, int], *, parsed: bool
) -> Sequence[Demand]:
    """Share what is left of `max_pages` among the hosts' best new URLs."""
    if not crawl.max_pages:
        return demands
    stored, booked = totals.get("stored", 0), totals.get("booked", 0)
    left, settled = crawl.max_pages - stored - booked, parsed and not booked
    if left <= 0 and settled:
        return [replace(demand, new=(), waiting=False) for demand in demands]
    wanted = [record for demand in demands for record in demand.new]
    if left > max(_ENDGAME, len(wanted)):
        return demands
    wanted.sort(key=lambda record: (record.depth > 0, record.priority))  # seeds before all
    share = max(0, int(min(left, order.stride(crawl.order, stored)))) if settled else 0
    winners = {record.url for record in wanted[:share]}
    return [
        replace(
            demand,
            new=[record for record in demand.new if record.url in winners],
            waiting=demand.waiting or bool(demand.new),
        )
        for demand in demands
    ]
