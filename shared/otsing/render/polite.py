"""Requests outside a fetch batch, under the same lease, robots.txt, delay and address guard."""

import uuid
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from otsing.fetch import lease
from otsing.fetch.http import FetchError, FetchRequest, FetchResponse
from otsing.fetch.robots_txt import RobotsTxt
from otsing.fetch.session import HostSession, OutOfTime
from otsing.frontier import hosts
from otsing.frontier.admission import Admission, SeenUrls
from otsing.frontier.robots import RobotsFiles, RobotsRecord
from otsing.model import urls
from otsing.model.clock import Clock
from otsing.model.host_record import HostRecord
from otsing.model.settings import Settings
from otsing.model.url_record import Cause
from otsing.storage.rows import Rows

_POLL_SECONDS = 0.05  # short, to get in between two of a crawl's batches
_SPARE_SECONDS = 10
_MAX_WAIT = 60  # for one request's turn; more than a batch takes

OpenSession = Callable[[HostRecord, Settings], HostSession]


class PoliteClient:
    """Holds one host's lease at a time, so that two of these cannot wait for each other."""

    def __init__(
        self,
        rows: Rows,
        robots_files: RobotsFiles,
        open_session: OpenSession,
        settings: Settings,
        clock: Clock,
        check: Callable[[], None],
    ) -> None:
        """`check` is called while waiting, and may raise."""
        self._rows, self._robots_files, self._settings = rows, robots_files, settings
        self._open_session, self._clock, self._check = open_session, clock, check
        self._held: tuple[HostSession, RobotsTxt] | None = None

    def get(self, request: FetchRequest) -> FetchResponse | FetchError:
        name, waiting_since = urls.host(request.url), self._clock.now()
        if self._held and self._held[0].host.name != name:
            self.release()
        while True:
            self._check()
            if held := self._held or self._acquire(name):
                try:
                    return self._get(request, *held)
                except OutOfTime:
                    self.release()
            host = self._rows.get(HostRecord, name) or HostRecord(name)
            give_up_at = waiting_since + _MAX_WAIT + host.delay(self._settings.crawl)
            is_paused = not host.is_leased(self._clock.now()) and host.next_at > give_up_at
            if is_paused or self._clock.now() > give_up_at:
                return FetchError(Cause.TIMEOUT, "the host was busy, or had asked for a pause")
            self._clock.sleep(_POLL_SECONDS)

    def release(self) -> None:
        if self._held:
            session, self._held = self._held[0], None
            session.close()
            lease.release(self._rows, session.host, Counter(), self._clock.now())

    def _get(
        self, request: FetchRequest, session: HostSession, robots_txt: RobotsTxt
    ) -> FetchResponse | FetchError:
        rules = robots_txt.rules(urls.origin(request.url))
        if isinstance(rules, RobotsRecord):
            if rules.cause == Cause.PRIVATE:
                return FetchError(Cause.PRIVATE)
            return FetchError(Cause.BROKEN, f"robots.txt cannot be had: {rules.cause}")
        return session.get(request) if rules.allows(request.url) else FetchError(Cause.ROBOTS)

    def _acquire(self, name: str) -> tuple[HostSession, RobotsTxt] | None:
        rows, settings, clock = self._rows, self._settings, self._clock
        if not rows.get(HostRecord, name):
            hosts.register(rows, [name])
        token = uuid.uuid4().hex[:10]
        host = rows.change(HostRecord, name, partial(self._leased, name, token, clock.now()))
        if host and host.lease == token:
            session = self._open_session(host, settings)
            admission = Admission(rows, self._robots_files, SeenUrls(), settings, clock)
            files, robot = self._robots_files, settings.robot.name
            self._held = session, RobotsTxt(rows, files, admission, session, robot, clock)
        return self._held

    def _leased(self, name: str, token: str, now: float, old: HostRecord | None) -> HostRecord:
        host, crawl = old or HostRecord(name, robots_only=True), self._settings.crawl
        if host.is_leased(now) or host.ready_at(crawl) > now + lease.MAX_WAIT:
            return host
        until = now + lease.STARTING_SECONDS + crawl.timeout + _SPARE_SECONDS
        return replace(host, lease=token, leased_until=until)
