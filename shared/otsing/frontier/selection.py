"""Which of a host's URLs to fetch next, within the crawl order and the budgets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from otsing.frontier import budgets, order
from otsing.model.host_record import ID_PREFIX_LENGTH, HostRecord
from otsing.model.row import sortable_time
from otsing.model.settings import CrawlSettings
from otsing.model.url_record import UrlRecord, UrlState, host_queue
from otsing.storage.rows import Rows

_LAST_PAGES = 200


@dataclass(frozen=True)
class Selection:
    host: HostRecord
    room: int  # how many URLs its schedule can take
    revisits: Sequence[UrlRecord] = ()
    new: Sequence[UrlRecord] = ()
    waiting: bool = False  # more new URLs can be chosen once fetched pages have been parsed
    next_due: float = math.inf

    @property
    def has_work(self) -> bool:
        return bool(self.revisits or self.new or self.waiting or self.host.needs_batch)

    def chosen(self) -> list[UrlRecord]:
        """Revisits and new URLs alternate, so that neither starves the other."""
        first, second = (self.new, self.revisits)[:: -1 if self.host.last_batch_new else 1]
        mixed = chain.from_iterable(zip_longest(first, second))
        return [record for record in mixed if record][: self.room]


class _QueueHead:
    """The first URLs of each part of a host's queue. One query lists all of a short one."""

    def __init__(self, rows: Rows, host: HostRecord, count: int) -> None:
        self._rows, self._partition = rows, host_queue(host.name)
        self._sent = {prefix for batch in host.batches for prefix in batch.prefixes()}
        limit, end = count + len(self._sent), UrlState.SCHEDULED.end
        self._head = rows.table.query(self._partition, before=end, limit=limit)
        self._listed_until = self._head[-1].sort_key if len(self._head) == limit else end

    def first(self, state: UrlState, count: int, before: str = "") -> list[UrlRecord]:
        """Those that have not been sent."""
        limit, end = count + len(self._sent), before or state.end
        listed = [entry for entry in self._head if state < entry.sort_key < end]
        if len(listed) < limit and self._listed_until < end:
            listed = self._rows.table.query(self._partition, after=state, before=end, limit=limit)
        ids = [key.partition(":")[2] for key, _ in listed]
        ids = [id for id in ids if id[:ID_PREFIX_LENGTH] not in self._sent][:count]
        found = self._rows.get_many(UrlRecord, ids)
        return [found[id] for id in ids if id in found and found[id].state is state]


def of_host(
    rows: Rows, host: HostRecord, room: int, crawl: CrawlSettings, now: float, parsed_until: float
) -> Selection:
    """`parsed_until`: every page fetched before then has had its links admitted."""
    count = max(room, 1)  # even with no room, it matters whether there is work
    first = _QueueHead(rows, host, count).first
    revisits = first(UrlState.DUE_NOW, count)
    if len(revisits) < count:
        until_now = UrlState.SCHEDULED + sortable_time(now) + "~"
        scheduled = first(UrlState.SCHEDULED, count - len(revisits), until_now)
        revisits += [record for record in scheduled if record.is_due(now)]

    allowed = min(budgets.first_visits_left(host, crawl).values()) - host.reserved
    unparsed = host.last_batch_new if host.last_batch_ended >= parsed_until else 0
    ahead = order.lookahead(crawl.order, host.pages) - host.reserved - unparsed
    wanted = int(max(1, min(count, allowed, ahead)))
    candidates = first(UrlState.NEW, wanted) if allowed > 0 else []
    new: list[UrlRecord] = []
    for record in candidates if ahead > 0 else ():
        if record.depth and record.found_at >= parsed_until:
            break  # a page that was fetched earlier may yet bring a link that comes before it
        new.append(record)

    selection = Selection(host, room, revisits, new, waiting=len(new) < len(candidates))
    if not revisits and not host.batches and (upcoming := first(UrlState.SCHEDULED, 1)):
        return replace(selection, next_due=upcoming[0].due_at)
    return selection


def within_max_pages(
    selections: Sequence[Selection], crawl: CrawlSettings, stored: int, reserved: int, parsed: bool
) -> Sequence[Selection]:
    """Share what is left of `max_pages` among the hosts' best new URLs.

    For its last pages, wait until all fetches have ended and been `parsed`, so that those pages
    go to the URLs with the highest priority.
    """
    left, settled = crawl.max_pages - stored - reserved, parsed and not reserved
    if left <= 0 and settled:
        return [replace(selection, new=(), waiting=False) for selection in selections]
    wanted = [record for selection in selections for record in selection.new]
    if left > max(_LAST_PAGES, len(wanted)):
        return selections

    wanted.sort(key=lambda record: (record.depth > 0, record.priority))  # seeds before all
    share = max(0, int(min(left, order.lookahead(crawl.order, stored)))) if settled else 0
    granted = {record.url for record in wanted[:share]}
    return [
        replace(
            selection,
            new=[record for record in selection.new if record.url in granted],
            waiting=selection.waiting or bool(selection.new),
        )
        for selection in selections
    ]
