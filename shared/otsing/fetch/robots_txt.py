"""Fetches an origin's robots.txt, by RFC 9309 section 2.3.1, under its host's lease.

A redirect to another host is left to that host's next batch, so that its own delay applies.
"""

from dataclasses import replace

from otsing.fetch.http import FetchError, FetchRequest, FetchResponse
from otsing.fetch.session import HostSession, OutOfTime
from otsing.frontier import hosts
from otsing.frontier.admission import Admission
from otsing.frontier.robots import ATTEMPTS, MissingRobotsFile, RobotsFiles, RobotsRecord
from otsing.model import urls
from otsing.model.clock import Clock
from otsing.model.host_record import HostRecord
from otsing.model.url_record import Cause, http_cause
from otsing.parse import robots
from otsing.storage import blocks
from otsing.storage.rows import Rows

MAX_REDIRECTS = 5
_FIRST_PAUSE = 1.0


class RobotsTxt:
    def __init__(
        self,
        rows: Rows,
        files: RobotsFiles,
        admission: Admission,
        session: HostSession,
        robot_name: str,
        clock: Clock,
    ) -> None:
        self._rows, self._files, self._admission = rows, files, admission
        self._session, self._robot_name, self._now = session, robot_name, clock.now
        self._known: dict[str, robots.Rules | RobotsRecord] = {}

    def fetch_redirected(self) -> None:
        """Fetch the other origins' files that redirect to this host."""
        for origin in self._session.host.robots_redirects:
            record = self._rows.get(RobotsRecord, origin)
            if record and record.next_url:
                self._follow(record)
            self._note_redirect(self._session.host.name, origin, pending=False)

    def rules(self, origin: str) -> robots.Rules | RobotsRecord:
        """The origin's rules, or the row that says why they cannot be had."""
        if origin not in self._known:
            record = self._refreshed(self._rows.get(RobotsRecord, origin) or RobotsRecord(origin))
            self._known[origin] = record if record.failures else self._parsed(record)
        return self._known[origin]

    def _refreshed(self, record: RobotsRecord) -> RobotsRecord:
        if record.is_fresh(self._now()):
            return record
        if not record.next_url:
            record = replace(record, next_url=record.url, hops=0)
        record = self._follow(record)
        if record.next_url:
            other = self._rows.get(HostRecord, urls.host(record.next_url))
            ready_at = other.next_at if other and not other.lease else 0
            self._session.pause_until(max(self._now(), ready_at) + _FIRST_PAUSE)
            raise OutOfTime
        if 0 < record.failures < ATTEMPTS:
            self._session.pause_until(self._now() + _FIRST_PAUSE * record.failures)
            raise OutOfTime
        return record

    def _parsed(self, record: RobotsRecord) -> robots.Rules:
        try:
            rules = self._files.rules(record, self._robot_name)
        except MissingRobotsFile:
            self._rows.put(record.origin, RobotsRecord(record.origin))  # the next batch fetches it
            raise OutOfTime from None
        self._session.set_crawl_delay(rules.delay or 0)
        return rules

    def _follow(self, record: RobotsRecord) -> RobotsRecord:
        """Fetch `next_url`, and follow its redirects as far as they stay on this host."""
        while record.next_url and urls.host(record.next_url) == self._session.host.name:
            record = self._after(record, self._get(record))
            self._rows.put(record.origin, record)
        if record.next_url:
            self._note_redirect(urls.host(record.next_url), record.origin, pending=True)
        return record

    def _get(self, record: RobotsRecord) -> FetchResponse | FetchError:
        """No redirect earns a login, or any site could have a private page stored as its file."""
        # Twice the limit, since the file may be in UTF-16.
        request = FetchRequest(record.next_url, 2 * robots.MAX_BYTES + 2, anonymous=record.hops > 0)
        result = self._session.get(request)
        if isinstance(result, FetchError) and result.cause is Cause.NO_SECRET:
            return self._session.get(replace(request, anonymous=True))
        return result

    def _after(self, record: RobotsRecord, result: FetchResponse | FetchError) -> RobotsRecord:
        done = RobotsRecord(record.origin, checked_at=self._now())
        if isinstance(result, FetchError):
            failures = max(record.failures + 1, 0 if result.is_transient else ATTEMPTS)
            return replace(done, failures=failures, cause=result.cause, detail=result.detail)
        if result.status >= 500 or result.is_throttled:
            cause = f"robots.txt: {http_cause(result.status)}"
            return replace(done, failures=record.failures + 1, cause=cause)
        target = result.location and urls.normalise(result.location, record.next_url)
        if target and record.hops < MAX_REDIRECTS and not blocks.blocked(self._rows, [target]):
            return replace(record, next_url=target, hops=record.hops + 1)
        if result.status >= 300:
            return done  # the RFC's "unavailable": there are no rules
        done = replace(done, digest=self._files.save(done.origin, result.body))
        self._admit_sitemaps(done)
        return done

    def _admit_sitemaps(self, record: RobotsRecord) -> None:
        sitemaps = self._files.sitemaps(record, self._robot_name)
        self._admission.admit_sitemaps(record.url, sitemaps)

    def _note_redirect(self, name: str, origin: str, *, pending: bool) -> None:
        now = self._now()

        def change(old: HostRecord | None) -> HostRecord:
            host = old or HostRecord(name, robots_only=True)
            origins = set(host.robots_redirects)
            origins = origins | {origin} if pending else origins - {origin}
            return replace(host.woken(now), robots_redirects=tuple(sorted(origins)))

        hosts.register(self._rows, [name])
        self._rows.change(HostRecord, name, change)
