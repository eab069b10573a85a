"""The first look at changed pages: which of them stay, and what they link to."""

from collections.abc import Mapping
from dataclasses import replace

from otsing.connections import Connections
from otsing.frontier import admission, freshness, moves, order
from otsing.frontier.ledger import Ledger
from otsing.frontier.order import Source
from otsing.linkgraph import log
from otsing.linkgraph.log import PageLinks
from otsing.model import host_record
from otsing.model.causes import Cause
from otsing.model.settings import Settings
from otsing.model.url_record import Shelf, UrlRecord
from otsing.process.copies import Batch, Copy
from otsing.storage import blocks


def harvest(
    connections: Connections, settings: Settings, batch: Batch, records: Mapping[str, UrlRecord]
) -> None:
    """Add the batch's links to the frontier and the link log, and take out what is not kept.

    The records must have been read before the copies, so that no copy is older than its record.
    """
    harvester = _Harvester(connections, settings)
    blocked = blocks.blocked(connections.rows, [c.page.url for c in batch.copies.values() if c])
    for id, copy in batch.copies.items():
        if copy:
            record = records.get(id) or UrlRecord(copy.page.url)
            kept = harvester.take(record, copy, blocked=record.url in blocked)
            batch.copies[id] = copy if kept else None
        elif id in records:
            harvester.miss(records[id])
    admission.admit(connections, settings, harvester.sources)
    log.record(connections.bucket, harvester.logged, batch.read_at)
    harvester.finish()


class _Harvester:
    def __init__(self, connections: Connections, settings: Settings) -> None:
        self._connections, self._settings = connections, settings
        self._ledger = Ledger(connections)
        self._refused: list[tuple[UrlRecord, Copy]] = []
        self._touched: set[str] = set()  # hosts that may have new work
        self.sources: list[Source] = []
        self.logged: list[PageLinks] = []

    def take(self, record: UrlRecord, copy: Copy, *, blocked: bool) -> bool:
        """Returns whether the page belongs in the index."""
        page = copy.page
        if blocked:
            record = self._ledger.change(record, lambda old: freshness.parked(old, Cause.BLOCKED))
        outdated = not record.stored and record.visited_at >= page.fetched_at
        if record.shelf is Shelf.PARKED or outdated:
            self._connections.pages.delete(record.id)
            self._log_absence(record)
            return False
        survey = copy.parsed
        self.sources.append(Source(record, survey.links, page.fetched_at, survey.text))
        if survey.rejection:
            self._refused.append((record, copy))
            self.logged.append(PageLinks(page.url, redirect=survey.redirect, gone=True))
        else:
            self.logged.append(PageLinks(page.url, survey.links))
            if self._agreed(record, copy) != record:
                self._ledger.change(record, lambda old: self._agreed(old, copy))
                self._touched.add(record.host)
        return not survey.rejection

    def miss(self, record: UrlRecord) -> None:
        """There is no copy. If the record says that there is, have the page fetched again."""
        if record.stored:
            digest = record.digest
            record = self._ledger.change(
                record, lambda old: freshness.in_doubt(old) if old.digest == digest else old
            )
            self._touched.add(record.host)
        self._log_absence(record)

    def finish(self) -> None:
        """Refused copies go last, since a sitemap's links would be lost with it."""
        for record, copy in self._refused:
            self._refuse(record, copy)
        self._ledger.close()
        host_record.wake(self._connections.rows, self._touched, self._connections.clock.now())

    def _agreed(self, record: UrlRecord, copy: Copy) -> UrlRecord:
        """The record as it should be for this copy. Its fetcher may be late, or dead."""
        crawl = self._settings.crawl
        if record.shelf is Shelf.PARKED or (record.visited_at > copy.page.fetched_at):
            stale = record.stored and record.digest != copy.digest
            return freshness.in_doubt(record) if stale else record
        record = freshness.fetched(record, copy.page, copy.digest, crawl)
        return order.parsed(record, len(copy.parsed.links), crawl)

    def _refuse(self, record: UrlRecord, copy: Copy) -> None:
        survey, rows, now = (
            copy.parsed,
            self._connections.rows,
            self._connections.clock.now(),
        )
        target = survey.redirect or ""
        if target and record.hops < moves.MAX_HOPS:
            moves.follow(rows, self._settings, record, target, now, news=False)

        def refuse(old: UrlRecord) -> UrlRecord:
            if old.digest != copy.digest and old.visited_at > copy.page.fetched_at:
                return old  # a later visit has found something else
            seen = freshness.fetched(old, copy.page, copy.digest, self._settings.crawl)
            refused = freshness.refused(seen, copy.digest, str(survey.rejection), target)
            return replace(refused, hops=record.hops)

        if not self._ledger.change(record, refuse).stored and record.digest != copy.digest:
            self._connections.pages.delete(record.id)  # the ledger knew of no copy to delete

    def _log_absence(self, record: UrlRecord) -> None:
        self.logged.append(PageLinks(record.url, redirect=record.moved_to or None, gone=True))
