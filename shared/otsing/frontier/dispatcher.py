"""One round of the dispatcher: sends the URLs that can be fetched in the next few minutes.

No decision here rests on a total alone, since totals can drift on AWS. Hosts and their scheduled
batches are read from their rows, and a count that spends a budget is checked by `recount`.
"""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from otsing.frontier import bandwidth, budgets, hosts, recount, selection
from otsing.frontier.schedule import Schedule
from otsing.frontier.selection import Selection
from otsing.model.clock import Deadline
from otsing.model.host_record import HostRecord, ScheduledBatch
from otsing.model.settings import CrawlSettings
from otsing.storage import Backlog, Queues, control
from otsing.storage.rows import Change, Rows

MAX_HOSTS = 2000  # in a round; those that have waited longest go first
MAX_UNPARSED = 5000  # fetched pages; past this the robot waits for the index function
_READERS = 16
_USUAL_PARSING_LAG = 60  # seconds


@dataclass(frozen=True)
class Round:
    batches: int = 0  # that it sent
    busy: bool = False  # some work is due, queued or leased
    pause: str | None = None  # why nothing may be fetched now


def dispatch(rows: Rows, queues: Queues, interval: float, deadline: Deadline) -> Round:
    """`interval` is the time until the next round, or 0 if one follows the end of every batch."""
    now, state = deadline.clock.now(), control.read(rows)
    if pause := state.pause(now):
        return Round(pause=pause)
    backlog = queues.pages.backlog()
    if backlog.size > MAX_UNPARSED:
        return Round(busy=True)

    crawl, parsed_until = state.settings.crawl, _parsed_until(backlog, now)
    schedule = Schedule(crawl, now, interval, bandwidth.free_at(rows, crawl))

    def select(host: HostRecord) -> Selection | None:
        if deadline.has_passed():
            return None  # it stays due, and so is among the first in the next round
        host = host.without_lost_batches(now)
        return selection.of_host(rows, host, schedule.room(host), crawl, now, parsed_until)

    due = hosts.due(rows, now, MAX_HOSTS)
    with ThreadPoolExecutor(_READERS) as pool:  # threads pay only on a remote table
        selections = list(filter(None, (pool.map if interval else map)(select, due)))
    granted = _within_budgets(rows, crawl, selections, parsed=not backlog.size, now=now)
    sent = _send(rows, queues, schedule, granted)

    busy = bool(due) or hosts.any_active(rows)
    at_rest = not busy and not backlog.size
    return Round(sent, recount.advance(rows, queues.tasks, deadline, at_rest=at_rest) or busy)


def _within_budgets(
    rows: Rows, crawl: CrawlSettings, selections: Sequence[Selection], *, parsed: bool, now: float
) -> Sequence[Selection]:
    stopped = (each.host for each in selections if budgets.spent(each.host, crawl))
    if any(not host.batches and host.recounted != (host.fetched, host.pages) for host in stopped):
        recount.request(rows)
    if not crawl.max_pages or not any(each.new or each.waiting for each in selections):
        return selections
    # In this order, a batch that ends between the two reads counts twice, and never not at all.
    reserved = sum(host.without_lost_batches(now).reserved for host in hosts.active(rows))
    stored = rows.table.totals().get("stored", 0)
    if stored >= crawl.max_pages and parsed and not reserved:
        recount.request(rows, unless_stored=stored)
    return selection.within_max_pages(selections, crawl, stored, reserved, parsed)


def _send(rows: Rows, queues: Queues, schedule: Schedule, selections: Sequence[Selection]) -> int:
    """Note the batches on their hosts' rows, and send those that were noted."""
    plans = [(each, schedule.batches(each.host, each.chosen())) for each in selections]
    changes = {
        each.host.name: _scheduled(schedule, each, [batch for batch, _ in batches])
        for each, batches in plans
    }
    after = rows.change_many(HostRecord, changes).values()
    noted = {batch.id for host in after if host for batch in host.batches}
    messages = [message for _, batches in plans for batch, message in batches if batch.id in noted]
    queues.frontier.send(messages)
    return len(messages)


def _scheduled(
    schedule: Schedule, chosen: Selection, batches: list[ScheduledBatch]
) -> Change[HostRecord]:
    seen = chosen.host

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
        host = replace(host, batches=(*host.batches, *batches))
        has_work = chosen.has_work or has_changed
        return schedule.after_round(host, has_work=has_work, next_due=chosen.next_due)

    return change


def _parsed_until(backlog: Backlog, now: float) -> float:
    if not backlog.size:
        return math.inf
    return now - _USUAL_PARSING_LAG if backlog.oldest is None else backlog.oldest
