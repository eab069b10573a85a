"""A fetcher's turn at a leased host. Every request passes here, so every request is polite."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from otsing.connections import Connections
from otsing.fetch import guard, lease, pace, seats
from otsing.fetch.http import Answer, Client, Failure, Request
from otsing.frontier import addresses, bandwidth
from otsing.model.causes import Cause
from otsing.model.host_record import HostRecord
from otsing.model.settings import Settings

_MAX_COOKIE_BYTES = 4000
_MAX_ADDRESSES_TRIED = 3


class TurnOver(Exception):
    """No further request can be made soon enough. What is left of the run stays due."""


class Turn:
    def __init__(self, connections: Connections, settings: Settings, host: HostRecord) -> None:
        self.host = host  # with what this turn has learnt
        self._rows, self._clock, self._settings = connections.rows, connections.clock, settings
        self._last_start = self._clock.now() + lease.STARTING_SECONDS
        self._resolved: dict[str, list[str]] = {}
        self.client = Client(settings.robot.user_agent, settings.crawl.timeout, host.cookies)

    def get(self, request: Request) -> Answer | Failure:
        route = addresses.route(request.url, self._settings.connect_to)
        if route.name not in self._resolved:
            self._resolved[route.name] = addresses.resolve(route.name)
        found, scope = self._resolved[route.name], self._settings.scope
        allowed = guard.vetted(request.url, route, found, scope, self.host.trusted_ports)
        if isinstance(allowed, Failure):
            return allowed
        allowed.sort(key=lambda address: address != self.host.address)  # the last that answered
        for address in allowed[:_MAX_ADDRESSES_TRIED]:
            result = self._send(request, address, route.port)
            if isinstance(result, Answer) or result.cause is not Cause.CONNECTION:
                break
        return result

    def obey(self, crawl_delay: float) -> None:
        """Take robots.txt's Crawl-delay. It is saved at once, so that it outlives a crash."""
        delay = min(crawl_delay, pace.MAX_PAUSE)
        if delay != self.host.crawl_delay:
            self.host = replace(self.host, crawl_delay=delay)
            self._rows.change(
                HostRecord,
                self.host.name,
                lambda old: old and replace(old, crawl_delay=delay, next_at=old.next_at + delay),
            )

    def pause_until(self, time: float) -> None:
        self.host = replace(self.host, next_at=max(self.host.next_at, time))

    def _send(self, request: Request, address: str, port: int) -> Answer | Failure:
        crawl = self._settings.crawl
        self._wait_until(self.host.ready_at(crawl))
        while (free_at := bandwidth.free_at(self._rows, crawl)) > self._clock.now():
            self._wait_until(free_at)
        with self._seat(address):
            self._wait_until(0)  # the time may have run out meanwhile
            started, before = self._clock.now(), self.client.downloaded
            result = self.client.get(request, address, port, reuse=not self.host.delay(crawl))
            self.host = pace.after(self.host, result, started, self._clock.now(), crawl)
        bandwidth.spend(self._rows, crawl, self.client.downloaded - before, started)
        if isinstance(result, Answer):
            self._remember(result)
        return result

    def _remember(self, answer: Answer) -> None:
        """Only a redirect's cookies outlast the run: they are the ones that gates depend on."""
        cookies = self.host.cookies
        if answer.set_cookie and answer.location is not None:
            cookies = self.client.cookies()
            cookies = cookies if sum(map(len, cookies)) <= _MAX_COOKIE_BYTES else ()
        if (answer.address, cookies) != (self.host.address, self.host.cookies):
            self.host = replace(self.host, address=answer.address, cookies=cookies)

    def _wait_until(self, time: float) -> None:
        now = self._clock.now()
        if time > now + lease.PATIENCE or max(time, now) > self._last_start:
            raise TurnOver
        while (wait := time - self._clock.now()) > 0:
            self._clock.sleep(wait)

    @contextmanager
    def _seat(self, address: str) -> Iterator[None]:
        name, limit = self.host.name, self._settings.crawl.max_per_address
        pause = 0.002
        while not (taken := seats.take(self._rows, address, name, limit, self._clock.now())):
            self._wait_until(self._clock.now() + pause)
            pause = min(pause * 2, 0.25)
        try:
            yield
        finally:
            seats.leave(self._rows, address, name, taken)
