"""One round of the dispatcher: sends the URLs that can be fetched in the next few minutes.

It takes the hosts that have waited longest, a step at a time, until its deadline or the capacity is
reached. Each step sends what it has booked, and the hosts that are left lead the next round.

No decision here rests on a total alone, since totals can drift on AWS. Hosts and their scheduled
batches are read from their rows, and a count that spends a budget is checked by `recount`.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from otsing.frontier import bandwidth, budgets, hosts, recount, selection, watchlist
from otsing.frontier.capacity import Capacity, Concurrency, StackCapacity
from otsing.frontier.schedule import Schedule
from otsing.frontier.selection import Selection
from otsing.model.clock import Deadline
from otsing.model.host_record import HostRecord, ScheduledBatch
from otsing.model.messages import FetchBatch
from otsing.model.settings import CrawlSettings
from otsing.storage import Backlog, Queue, Queues, control
from otsing.storage.rows import Change, Rows

MAX_UNPARSED = 5000  # fetched pages; past this the robot waits for the index function
_READERS = 16
_USUAL_PARSING_LAG = 60  # seconds


@dataclass(frozen=True)
class Round:
    batches: int = 0  # that it sent
    busy: bool = False  # some work is due, queued or leased
    pause: str | None = None  # why nothing may be fetched now


def dispatch(
    rows: Rows,
    queues: Queues,
    interval: float,
    deadline: Deadline,
    concurrency: Concurrency | None = None,
) -> Round:
    """`interval` is the time until the next round, or 0 if one follows the end of every batch.

    `concurrency` is that of a stack's functions.
    """
    now, state = deadline.clock.now(), control.read(rows)
    if pause := state.pause(now):
        return Round(pause=pause)
    backlog = queues.pages.backlog()
    if backlog.size > MAX_UNPARSED:
        return Round(busy=True)

    sent = 0
    if due := hosts.due(rows, now):
        crawl = state.settings.crawl
        usage = bandwidth.usage(rows, crawl)
        schedule = Schedule(crawl, now, interval, usage.free_at)
        capacity = (
            StackCapacity(rows, concurrency, usage)
            if concurrency and interval
            else Capacity(is_behind=len(due) == hosts.MAX_DUE)
        )
        sender = _Sender(rows, queues.frontier, capacity, schedule, backlog, deadline)
        sent = sender.serve(due)

    busy = bool(due) or hosts.any_active(rows)
    at_rest = not busy and not backlog.size
    return Round(sent, recount.advance(rows, queues.tasks, deadline, at_rest=at_rest) or busy)


class _Sender:
    def __init__(
        self,
        rows: Rows,
        frontier: Queue,
        capacity: Capacity,
        schedule: Schedule,
        unparsed: Backlog,
        deadline: Deadline,
    ) -> None:
        self._rows, self._frontier, self._capacity = rows, frontier, capacity
        self._schedule, self._deadline = schedule, deadline
        self._parsed_until = _parsed_until(unparsed, schedule.now)
        self._budget = _PageBudget(rows, schedule.crawl, parsed=not unparsed.size)

    def serve(self, due: Sequence[str]) -> int:
        """Returns how many batches were sent."""
        capacity, done, sent = self._capacity, 0, 0
        if capacity.is_swamped(self._frontier.backlog()):
            return 0
        while done < len(due) and not self._deadline.has_passed():
            schedule, names = self._schedule_now(), due[done : done + capacity.hosts_a_step]
            if capacity.is_full(schedule):
                break
            found = self._rows.get_many(HostRecord, names)
            records = (found.get(name) or HostRecord(name) for name in names)
            waiting = [host.without_lost_batches(schedule.now) for host in records]
            rooms = capacity.rooms(schedule, waiting, among=len(due) - done)
            watchlist.note(self._rows, waiting, schedule.crawl)
            sent += self._send(self._budget.grant(self._select(waiting, rooms), schedule.now))
            done += len(rooms)
        is_behind = done < len(due) or len(due) == hosts.MAX_DUE
        capacity.save(self._deadline.clock.now(), is_behind=is_behind)
        return sent

    def _schedule_now(self) -> Schedule:
        return replace(self._schedule, now=self._deadline.clock.now())

    def _select(self, waiting: Sequence[HostRecord], rooms: Sequence[int]) -> list[Selection]:
        crawl, now = self._schedule.crawl, self._deadline.clock.now()

        def select(host: HostRecord, room: int) -> Selection | None:
            if self._deadline.has_passed():
                return None
            return selection.of_host(self._rows, host, room, crawl, now, self._parsed_until)

        with ThreadPoolExecutor(_READERS) as pool:  # threads pay only on a remote table
            each = pool.map if self._schedule.interval else map
            return list(filter(None, each(select, waiting, rooms)))

    def _send(self, selections: Sequence[Selection]) -> int:
        """Note the batches on their hosts' rows, and send those that were noted."""
        schedule = self._schedule_now()
        booked = self._book(schedule, selections)
        changes = {
            each.host.name: _scheduled(
                schedule, each, booked[each.host.name], is_behind=self._capacity.is_behind
            )
            for each in selections
        }
        after = self._rows.change_many(HostRecord, changes).values()
        noted = {batch.id for host in after if host for batch in host.batches}
        now = self._deadline.clock.now()
        self._frontier.send(
            [
                FetchBatch.joined(batches, max(departure.start - now, 0))
                for departure in self._capacity.take_departures()
                if (batches := [batch for batch in departure.batches if batch.id in noted])
            ]
        )
        sent = [batch for batches in booked.values() for batch in batches if batch.id in noted]
        self._budget.reserve(sum(batch.new for batch in sent))
        return len(sent)

    def _book(
        self, schedule: Schedule, selections: Sequence[Selection]
    ) -> dict[str, list[ScheduledBatch]]:
        """Every host's first batch is booked before any host's second."""
        booked: dict[str, list[ScheduledBatch]] = {each.host.name: [] for each in selections}
        drafts = [schedule.first_draft(each.host, each.chosen()) for each in selections]
        # The longest first, so that slow hosts share an invocation and do not prolong many.
        while turn := sorted(filter(None, drafts), key=lambda draft: -round(draft.busy_seconds)):
            drafts = []
            for draft in turn:
                if departure := self._capacity.book(schedule, draft):
                    batch, body = draft.starting_at(departure.start)
                    booked[draft.host.name].append(batch)
                    departure.batches.append(body)
                    drafts.append(schedule.next_draft(draft, batch))
        return booked


class _PageBudget:
    """The budgets, over the steps of one round."""

    def __init__(self, rows: Rows, crawl: CrawlSettings, *, parsed: bool) -> None:
        self._rows, self._crawl, self._parsed = rows, crawl, parsed
        self._stored: int | None = None  # until a step needs it
        self._reserved = 0

    def grant(self, selections: Sequence[Selection], now: float) -> Sequence[Selection]:
        rows, crawl = self._rows, self._crawl
        stopped = (each.host for each in selections if budgets.spent(each.host, crawl))
        if any(not x.batches and x.recounted != (x.fetched, x.pages) for x in stopped):
            recount.request(rows)
        if not crawl.max_pages or not any(each.new or each.waiting for each in selections):
            return selections
        if self._stored is None:
            # In this order, a batch that ends between the reads counts twice, and never not at all.
            scheduled = hosts.with_batches(rows)
            self._reserved = sum(host.without_lost_batches(now).reserved for host in scheduled)
            self._stored = rows.table.totals().get("stored", 0)
            if self._stored >= crawl.max_pages and self._parsed and not self._reserved:
                recount.request(rows, unless_stored=self._stored)
        return selection.within_max_pages(
            selections, crawl, self._stored, self._reserved, self._parsed
        )

    def reserve(self, pages: int) -> None:
        self._reserved += pages


def _scheduled(
    schedule: Schedule, chosen: Selection, batches: list[ScheduledBatch], *, is_behind: bool
) -> Change[HostRecord]:
    seen = chosen.host
    # A host that found no capacity stays at the front. So does one with nothing to send yet, which
    # saves a write, unless others are waiting behind it.
    keeps_place = not batches and (bool(chosen.chosen()) or not is_behind)

    def change(old: HostRecord | None) -> HostRecord | None:
        host = old and old.without_lost_batches(schedule.now)
        if not host or not set(host.batches) <= set(seen.batches):
            return old  # another dispatcher was quicker
        # If the host's row changed after we read its queue, assume that it still has work.
        has_changed = (host.batches, host.activity, host.counts) != (
            seen.batches,
            seen.activity,
            seen.counts,
        )
        wake_at = host.wake_at if keeps_place else schedule.now
        host = replace(host, batches=(*host.batches, *batches), wake_at=wake_at)
        has_work = chosen.has_work or has_changed
        return schedule.after_round(host, has_work=has_work, next_due=chosen.next_due)

    return change


def _parsed_until(backlog: Backlog, now: float) -> float:
    if not backlog.size:
        return math.inf
    return now - _USUAL_PARSING_LAG if backlog.oldest is None else backlog.oldest
