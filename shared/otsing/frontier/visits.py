"""Puts each way that a visit can end into the stores, in an order that survives a kill.

The record is always written last. Until then the URL is still due, and the visit is made again.
"""

from dataclasses import replace

from otsing.connections import Connections
from otsing.frontier import freshness, moves
from otsing.frontier.ledger import Ledger, Rule
from otsing.model.causes import Cause
from otsing.model.messages import ProcessPages
from otsing.model.page import Page
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord


class Visits:
    def __init__(self, connections: Connections, settings: Settings, ledger: Ledger) -> None:
        self._connections, self._settings, self._ledger = connections, settings, ledger
        self._crawl = settings.crawl

    def fetched(self, record: UrlRecord, page: Page) -> None:
        digest = page.digest()
        if digest not in (record.digest, record.refused):
            self._connections.pages.put(page)
        self._ledger.change(record, lambda old: freshness.fetched(old, page, digest, self._crawl))

    def unchanged(self, record: UrlRecord, now: float) -> None:
        self._ledger.change(record, lambda old: freshness.unchanged(old, now, self._crawl))

    def gone(self, record: UrlRecord, cause: str, now: float, detail: str = "") -> None:
        self._end(record, lambda old: freshness.gone(old, cause, now, self._crawl, detail))

    def failed(self, record: UrlRecord, cause: str, now: float, detail: str = "") -> None:
        self._end(record, lambda old: freshness.failed(old, cause, now, self._crawl, detail))

    def moved(
        self, record: UrlRecord, target: str | None, now: float, *, set_cookie: bool = False
    ) -> None:
        if target is None:
            self.gone(record, Cause.BAD_REDIRECT, now)
        elif record.hops >= moves.MAX_HOPS or (target == record.url and not set_cookie):
            self.gone(record, Cause.TOO_MANY_REDIRECTS, now)
        elif target == record.url:  # a cookie gate: it stays due, and comes back with the cookie
            self._ledger.change(record, lambda old: replace(old, hops=old.hops + 1))
        else:
            news = set_cookie or target != record.moved_to
            moves.follow(self._connections.rows, self._settings, record, target, now, news=news)
            self._end(
                record,
                lambda old: replace(
                    freshness.gone(old, Cause.MOVED, now, self._crawl), moved_to=target
                ),
            )

    def _end(self, record: UrlRecord, rule: Rule) -> None:
        """A redirect has no copy whose event would tell the link log, so we tell it."""
        target = rule(record).moved_to
        if record.unannounced or target != record.moved_to:
            self._ledger.change(record, lambda old: replace(old, moved_to=target, unannounced=True))
            self._connections.queues.pages.send(ProcessPages.messages([record.id]))
        self._ledger.change(record, lambda old: replace(rule(old), unannounced=False))
