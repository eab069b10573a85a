"""Gets an origin's robots.txt, by RFC 9309 section 2.3.1, within its host's turn.

A redirect to another host becomes an errand of that host, whose own delay then applies.
"""

from dataclasses import replace

from otsing.connections import Connections
from otsing.fetch.http import Answer, Failure, Request
from otsing.fetch.turn import Turn, TurnOver
from otsing.frontier import admission, robots_file
from otsing.frontier.order import Source
from otsing.frontier.robots_record import ATTEMPTS, RobotsRecord
from otsing.model import causes, host_record, urls
from otsing.model.document import Link
from otsing.model.host_record import HostRecord
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord
from otsing.parse import robots
from otsing.storage import blocks

MAX_REDIRECTS = 5
_FIRST_PAUSE = 1.0


class Permissions:
    def __init__(self, connections: Connections, settings: Settings, turn: Turn) -> None:
        self._connections, self._settings, self._turn = connections, settings, turn
        self._rows, self._now = connections.rows, connections.clock.now
        self._known: dict[str, robots.Rules | RobotsRecord] = {}

    def run_errands(self) -> None:
        for origin in self._turn.host.errands:
            record = self._rows.get(RobotsRecord, origin)
            if record and record.next_url:
                self._advance(record)
            self._set_errand(self._turn.host.name, origin, wanted=False)

    def of(self, origin: str) -> robots.Rules | RobotsRecord:
        """The origin's rules, or the record that says why they cannot be had."""
        if origin not in self._known:
            record = self._refreshed(self._rows.get(RobotsRecord, origin) or RobotsRecord(origin))
            self._known[origin] = record if record.failures else self._rules(record)
        return self._known[origin]

    def _refreshed(self, record: RobotsRecord) -> RobotsRecord:
        if record.is_fresh(self._now()):
            return record
        if not record.next_url:
            record = replace(record, next_url=f"{record.origin}/robots.txt", hops=0)
        record = self._advance(record)
        if record.next_url:
            other = self._rows.get(HostRecord, urls.host(record.next_url))
            ready_at = other.next_at if other and not other.lease else 0
            self._turn.pause_until(max(self._now(), ready_at) + _FIRST_PAUSE)
            raise TurnOver
        if 0 < record.failures < ATTEMPTS:
            self._turn.pause_until(self._now() + _FIRST_PAUSE * record.failures)
            raise TurnOver
        return record

    def _rules(self, record: RobotsRecord) -> robots.Rules:
        try:
            rules = robots_file.rules(self._connections.bucket, record, self._settings.robot.name)
        except robots_file.Lost:
            self._rows.put(record.origin, RobotsRecord(record.origin))
            raise TurnOver from None
        self._turn.obey(rules.delay or 0)
        return rules

    def _advance(self, record: RobotsRecord) -> RobotsRecord:
        """Follow the record's redirects as far as they stay on this host."""
        while record.next_url and urls.host(record.next_url) == self._turn.host.name:
            # Twice the limit, since the file may be in UTF-16.
            result = self._turn.get(Request(record.next_url, 2 * robots.MAX_BYTES + 2))
            record = self._after(record, result)
            self._rows.put(record.origin, record)
        if record.next_url:
            self._set_errand(urls.host(record.next_url), record.origin, wanted=True)
        return record

    def _after(self, record: RobotsRecord, result: Answer | Failure) -> RobotsRecord:
        done = RobotsRecord(record.origin, checked_at=self._now())
        if isinstance(result, Failure):
            failures = max(record.failures + 1, 0 if result.may_pass else ATTEMPTS)
            return replace(done, failures=failures, cause=result.cause, detail=result.detail)
        if result.status >= 500 or result.asks_for_less:
            cause = f"robots.txt: {causes.of_status(result.status)}"
            return replace(done, failures=record.failures + 1, cause=cause)
        target = result.location and urls.normalise(result.location, record.next_url)
        if target and record.hops < MAX_REDIRECTS and not blocks.blocked(self._rows, [target]):
            return replace(record, next_url=target, hops=record.hops + 1)
        if result.status >= 300:
            return done  # "unavailable": there are no rules
        done = replace(done, digest=robots_file.digest(result.body))
        if (
            self._connections.bucket.get(done.key) != result.body
        ):  # a read costs a twelfth of a write
            self._connections.bucket.put(done.key, result.body)
        self._admit_sitemaps(done)
        return done

    def _admit_sitemaps(self, record: RobotsRecord) -> None:
        url = f"{record.origin}/robots.txt"
        rules = robots_file.rules(self._connections.bucket, record, self._settings.robot.name)
        found = filter(None, (urls.normalise(written, url) for written in rules.sitemaps))
        source = Source(UrlRecord(url), tuple(Link(x, sitemap=True) for x in found), self._now())
        admission.admit(self._connections, self._settings, [source])

    def _set_errand(self, name: str, origin: str, *, wanted: bool) -> None:
        def change(old: HostRecord | None) -> HostRecord:
            host = old or HostRecord(name, guest=True)
            errands = {*host.errands, origin} if wanted else set(host.errands) - {origin}
            return replace(host.woken(self._now()), errands=tuple(sorted(errands)))

        host_record.enlist(self._rows, [name])
        self._rows.change(HostRecord, name, change)
