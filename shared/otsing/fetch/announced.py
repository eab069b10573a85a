"""Visits the URLs that a host has announced, before the rest of a batch."""

from collections.abc import Sequence
from dataclasses import dataclass

from otsing.fetch.http import FetchError, FetchRequest
from otsing.fetch.removal_guard import RemovalGuard
from otsing.fetch.robots_txt import RobotsTxt
from otsing.fetch.session import HostSession
from otsing.fetch.visitor import UrlVisitor
from otsing.frontier import announcements, budgets, freshness, records, scope
from otsing.frontier.admission import Admission
from otsing.frontier.announcements import Announced
from otsing.frontier.order import LinkingPage
from otsing.frontier.robots import RobotsRecord
from otsing.model import urls
from otsing.model.clock import Clock
from otsing.model.document import Link
from otsing.model.indexnow import Key
from otsing.model.settings import Settings
from otsing.model.url_record import Cause, Referral, UrlRecord, UrlState, http_cause
from otsing.storage import blocks
from otsing.storage.rows import Rows

_MAX_KEY_FILE_BYTES = 1000
_WAITING = (UrlState.NEW, UrlState.DUE_NOW)
# Older than any page's, so an announced URL is private as soon as only a private page leads to it.
_UNVOUCHED = Referral(epoch=-1)


@dataclass(frozen=True)
class AnnouncedUrls:
    rows: Rows
    session: HostSession
    robots_txt: RobotsTxt
    admission: Admission
    visitor: UrlVisitor
    guard: RemovalGuard
    settings: Settings
    clock: Clock

    def visit_all(self) -> None:
        """What there is no time for stays in the inbox, for the host's next batch."""
        rows, host = self.rows, self.session.host.name
        while id := announcements.read(rows, host).next_part():
            if part := rows.get(Announced, id):
                refused = scope.refusals(rows, self.settings, part.urls)
                wanted = [url for url in part.urls if url not in refused]
                if wanted and self._is_valid(part.key):
                    self._visit(wanted, part)
            announcements.remove(rows, host, (id,))
        announcements.unflag(rows, host, self.clock.now())

    def _is_valid(self, key: Key) -> bool:
        rows, host = self.rows, self.session.host.name
        inbox = announcements.read(rows, host)
        if not inbox.needs_check(key.id, self.clock.now()):
            return True
        fault, is_clear = self._fault(key)
        if fault and (is_clear or key.id not in inbox.verified):
            announcements.refuse(rows, host, key, fault)
            return False
        announcements.verify(rows, host, key, self.clock.now())
        return True

    def _fault(self, key: Key) -> tuple[str, bool]:
        """What is wrong with the key's file, and whether that is more than a passing failure."""
        rules = self.robots_txt.rules(urls.origin(key.location))
        if isinstance(rules, RobotsRecord):
            return rules.cause, False
        if not rules.allows(key.location):
            return Cause.ROBOTS, True
        if blocks.blocked(self.rows, [key.location]):
            return Cause.BLOCKED, True
        result = self.session.get(FetchRequest(key.location, _MAX_KEY_FILE_BYTES, anonymous=True))
        if isinstance(result, FetchError):
            return result.cause, False
        if result.status != 200:
            return http_cause(result.status), result.status < 500 and not result.is_throttled
        return "" if key.is_in(result.body) else "it does not hold the key", True

    def _visit(self, wanted: Sequence[str], part: Announced) -> None:
        rows, now = self.rows, self.clock.now()
        source = UrlRecord(part.key.location, referral=_UNVOUCHED)
        self.admission.admit([LinkingPage(source, tuple(map(Link, wanted)), now)])

        def due(old: UrlRecord | None) -> UrlRecord | None:
            return freshness.due_now(old) if old and old.visited_at <= min(part.at, now) else old

        updates = records.change(rows, {urls.page_id(url): due for url in wanted}, now)
        waiting = [new for _, new in updates if new and new.state in _WAITING]
        # Private pages first, so that their links make private what was announced with them.
        for record in sorted(waiting, key=lambda x: not self.settings.login_for(x.url)):
            self.guard.judge(self.visitor.visit)
            if record.url not in self.visitor.visited and self._is_within_budgets(record):
                self.visitor.visit(record)

    def _is_within_budgets(self, record: UrlRecord) -> bool:
        """Under `max_pages` only the dispatcher knows what room is left, so it is left to that."""
        crawl, host = self.settings.crawl, self.session.host
        room = min(budgets.first_visits_left(host, crawl).values()) - host.reserved
        return record.state is not UrlState.NEW or (not crawl.max_pages and room > self.visitor.new)
