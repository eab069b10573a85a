"""Stores each way that a visit can end, in an order that survives a kill.

The URL's row is always written last. Until then the URL is still due, and the visit is made again.
"""

from dataclasses import replace

from otsing.frontier import freshness, redirects
from otsing.frontier.records import RecordWriter, Rule
from otsing.model.messages import ProcessPages
from otsing.model.page import Page
from otsing.model.settings import Settings
from otsing.model.url_record import Cause, UrlRecord
from otsing.storage import Queue
from otsing.storage.pages import PageStore
from otsing.storage.rows import Rows


class Outcomes:
    def __init__(self, rows: Rows, pages: PageStore, events: Queue, settings: Settings) -> None:
        """`events` is the pages queue. The caller closes `writer`."""
        self.writer = RecordWriter(rows, pages)
        self._rows, self._pages, self._events = rows, pages, events
        self._settings, self._crawl = settings, settings.crawl

    def fetched(self, record: UrlRecord, page: Page) -> None:
        digest = page.digest()

        def rule(old: UrlRecord) -> UrlRecord:
            return self._signed(freshness.fetched(old, page, digest, self._crawl))

        is_relabelled = (record.audience, record.login) != (page.audience, page.login)
        if digest == record.rejected_digest or (digest == record.digest and not is_relabelled):
            self._without_new_page(record, rule)
        else:
            self._pages.put(page)  # its S3 event has it processed
            self.writer.apply(record, rule)

    def unchanged(self, record: UrlRecord, now: float) -> None:
        self._without_new_page(
            record, lambda old: self._signed(freshness.unchanged(old, now, self._crawl))
        )

    def gone(self, record: UrlRecord, cause: str, now: float, detail: str = "") -> None:
        self._without_new_page(
            record, lambda old: freshness.gone(old, cause, now, self._crawl, detail)
        )

    def failed(self, record: UrlRecord, cause: str, now: float, detail: str = "") -> None:
        self._without_new_page(
            record, lambda old: freshness.failed(old, cause, now, self._crawl, detail)
        )

    def moved(
        self, record: UrlRecord, target: str | None, now: float, *, set_cookie: bool = False
    ) -> None:
        if target is None:
            self.gone(record, Cause.BAD_REDIRECT, now)
        elif record.hops >= redirects.MAX_HOPS or (target == record.url and not set_cookie):
            self.gone(record, Cause.TOO_MANY_REDIRECTS, now)
        elif target == record.url:  # a cookie gate: it stays due, and comes back with the cookie
            self.writer.apply(record, lambda old: replace(old, hops=old.hops + 1))
        else:
            changed = set_cookie or target != record.moved_to
            redirects.follow(self._rows, self._settings, record, target, now, changed=changed)
            self._without_new_page(
                record,
                lambda old: replace(
                    freshness.gone(old, Cause.MOVED, now, self._crawl), moved_to=target
                ),
            )

    def _signed(self, record: UrlRecord) -> UrlRecord:
        return replace(record, visited_as=self._settings.robot.name)

    def _without_new_page(self, record: UrlRecord, rule: Rule) -> None:
        """No S3 event follows such a visit, so we send a message if there is something to process.

        That is a changed redirect or a long dead URL, for the link log, or an unparsed page.
        """
        after = rule(record)
        redirected = record.log_pending or after.moved_to != record.moved_to
        if redirected:
            self.writer.apply(
                record, lambda old: replace(old, moved_to=after.moved_to, log_pending=True)
            )
        is_long_dead = freshness.is_long_dead(after, after.visited_at, self._crawl)
        if redirected or is_long_dead or after.needs_parsing:
            self._events.send(ProcessPages.messages([record.id]))
        self.writer.apply(record, lambda old: replace(rule(old), log_pending=False))
        is_renamed = record.visited_as not in ("", after.visited_as)
        if after.stored and (is_renamed or after.copy_withheld != record.copy_withheld):
            self._events.send(ProcessPages.messages([record.id]))  # its entry may offer a copy
