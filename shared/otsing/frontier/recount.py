"""Corrects the table's totals and the hosts' counts, by counting the rows.

Both are written after the rows that they count, so a kill or a failed write can leave them wrong.
A recount starts when the totals contradict each other, or when a budget stops work by a count
that has not been checked. The dispatcher takes it a step further in each round.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from otsing.model.clock import HOUR, Deadline
from otsing.model.host_record import HostName, HostRecord
from otsing.model.messages import Backfill
from otsing.model.row import Row
from otsing.model.url_record import URL_COUNTERS, UrlRecord, host_queue
from otsing.storage import Queue
from otsing.storage.rows import Rows

_ID = "main"
_URLS_A_READ = 1000
_URLS_AN_HOUR = 100_000  # the pause between recounts grows with the table, to limit their cost
_COUNTERS = {*URL_COUNTERS, *HostRecord("").counters()}  # other rows are not read

Counts = Mapping[str, int]


@dataclass(frozen=True)
class Progress:
    totals_before: Counts
    counted: Counts = field(default_factory=dict)  # the `counters` of the rows read so far
    host: str = ""  # the one being counted, or else the last that is done
    after: str | None = None  # the place in its queue; None once it is done
    host_before: Counts = field(default_factory=dict)
    host_counted: Counts = field(default_factory=dict)


@dataclass(frozen=True)
class Recount(Row):
    kind = "recount"

    wanted: bool = False
    progress: Progress | None = None
    finished_at: float = 0
    stored: int | None = None  # that total, if the last recount could confirm it
    corrections: Counts = field(default_factory=dict)

    def counters(self) -> Counts:
        return self.corrections


def request(rows: Rows, *, unless_stored: int | None = None) -> None:
    """Ask for a recount, unless the last one found just so many pages."""

    def change(old: Recount | None) -> Recount | None:
        job = old or Recount()
        is_confirmed = unless_stored is not None and unless_stored == job.stored
        return old if is_confirmed else replace(job, wanted=True)

    rows.change(Recount, _ID, change)


def advance(rows: Rows, tasks: Queue, deadline: Deadline, *, at_rest: bool) -> bool:
    """Start a recount if one is due, and work on it until the deadline. False if there is none."""
    seen, now = rows.get(Recount, _ID), deadline.clock.now()
    job = seen or Recount()
    if not job.progress:
        if not (job.wanted or at_rest):
            return False
        totals = Counter(rows.table.totals())
        if not (job.wanted or _contradict(totals)) or _is_too_soon(job, totals, now, at_rest):
            return False
        job = replace(job, wanted=False, progress=Progress(totals))

    progress = job.progress
    while progress and (further := _step(rows, progress, now)):
        job, progress = replace(job, progress=further), further
        if deadline.has_passed():
            break
    else:
        job = _finished(job, Counter(rows.table.totals()), now)
        if job.corrections.get("stored", 0) < (seen or Recount()).corrections.get("stored", 0):
            tasks.send([Backfill(urls=False).message()])  # `max_pages` may have room again
    rows.change(Recount, _ID, lambda old: job if old == seen else old)
    return True


def _contradict(totals: Counter[str]) -> bool:
    return (totals["stored"], totals["known"]) != (totals["pages by host"], totals["urls by host"])


def _is_too_soon(job: Recount, totals: Counter[str], now: float, at_rest: bool) -> bool:
    """A small installation that has nothing else to do never waits."""
    hours = totals["known"] / _URLS_AN_HOUR
    return not (at_rest and hours < 1) and abs(now - job.finished_at) < hours * HOUR


def _step(rows: Rows, progress: Progress, now: float) -> Progress | None:
    """Count the next part of a host's queue. None when every host is done."""
    if progress.after is None:
        following = rows.table.query(HostName.PARTITION, after=progress.host, limit=1)
        if not following:
            return None
        name = following[0].sort_key
        before = (rows.get(HostRecord, name) or HostRecord(name)).counts
        progress = replace(progress, host=name, host_before=before, host_counted={})

    records, after = rows.query(
        UrlRecord, host_queue(progress.host), after=progress.after or "", limit=_URLS_A_READ
    )
    counted, host_counted = Counter(progress.counted), Counter(progress.host_counted)
    for record in records:
        counted.update(record.counters())
        host_counted.update(record.host_counts())
    progress = replace(progress, after=after, counted=counted, host_counted=host_counted)
    return progress if after else _with_host_corrected(rows, progress, now)


def _with_host_corrected(rows: Rows, progress: Progress, now: float) -> Progress:
    def corrected(old: HostRecord | None) -> HostRecord | None:
        host = old or HostRecord(progress.host)
        if host.is_leased(now) or host.counts != Counter(progress.host_before):
            return old  # its URLs changed while they were counted
        difference = Counter(progress.host_counted)
        difference.subtract(host.counts)
        host = host.with_counts_added(difference, now)
        return replace(host, recounted=(host.fetched, host.pages))

    [(old, new)] = rows.update_many(HostRecord, {progress.host: corrected}).values()
    counted, before = Counter(progress.counted), Counter(progress.totals_before)
    counted.update(new.counters() if new else {})
    # Our own write has moved the totals, which must not be taken for other work going on.
    before.update(new.counters() if new else {})
    before.subtract(old.counters() if old else {})
    return replace(progress, counted=counted, totals_before=before)


def _finished(job: Recount, totals: Counter[str], now: float) -> Recount:
    """Only a total that stood still while the rows were counted can be compared with the count."""
    assert job.progress
    before, counted = Counter(job.progress.totals_before), Counter(job.progress.counted)
    corrections = Counter(job.corrections)
    for name in {*totals, *counted}:
        if totals[name] == before[name] and name.partition(":")[0] in _COUNTERS:
            corrections[name] += counted[name] - totals[name]
    return Recount(
        wanted=job.wanted,
        finished_at=now,
        stored=counted["stored"] if totals["stored"] == before["stored"] else None,
        corrections={name: amount for name, amount in corrections.items() if amount},
    )
