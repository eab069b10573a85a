"""What a page's scripts may ask for, and the scripts that are kept from page to page."""

import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from otsing.fetch.http import FetchError, FetchRequest, FetchResponse
from otsing.frontier import hosts
from otsing.model import urls
from otsing.model.clock import Clock
from otsing.model.page import MAX_BYTES, Page
from otsing.model.settings import PUBLIC, Settings
from otsing.model.url_record import Cause, http_cause
from otsing.process import drawings
from otsing.render.tab import PageRequest, Resource
from otsing.storage import blocks
from otsing.storage.rows import Rows

MAX_REQUESTS = 300  # of one page, beside those that a cache answers
MAX_HOSTS = 20
MAX_TOTAL_BYTES = 50_000_000
MAX_URL_BYTES = 50_000  # of all that a page asks for, since its row keeps their URLs
CACHE_BYTES = 64_000_000
CACHE_SECONDS = 600  # by which a script may be older than its page, so that both are of one deploy

# What a script adds to a request is sent. The rest of the request is the robot's own.
_BROWSERS_HEADERS = re.compile(
    r"sec-.*|if-.*|cookie|user-agent|host|range|connection|accept-encoding|accept-language"
)
# These describe a transfer that is over, or would have the browser remember or contact something.
_TRANSFER_HEADERS = re.compile(
    r"content-(encoding|length)|transfer-encoding|connection|set-cookie|www-authenticate|alt-svc"
    r"|strict-transport-security|nel|report-to|reporting-endpoints"
)
_HEADER_NAME = re.compile(r"[\w-]+", re.ASCII)
_MAX_HEADER = 4000
_RULES = (Cause.ROBOTS, Cause.PRIVATE)


@dataclass(frozen=True)
class Missing:
    """Something that the page asked for, and did not get."""

    url: str
    reason: str
    is_own: bool  # it is on the page's own domain, and so more than an advertisement
    is_lasting: bool


class ScriptCache:
    """In memory, with the least recently used dropped first. Audiences share no entry."""

    def __init__(self, clock: Clock) -> None:
        self._now, self._lock = clock.now, threading.Lock()
        self._entries: dict[tuple[str, str], tuple[float, Resource]] = {}
        self._bytes = 0

    def get(self, page: Page, url: str) -> Resource | None:
        key = page.audience, url
        with self._lock:
            if not (entry := self._entries.pop(key, None)):
                return None
            self._entries[key] = entry
            return entry[1] if page.fetched_at < entry[0] + CACHE_SECONDS else None

    def put(self, page: Page, url: str, script: Resource) -> None:
        key = page.audience, url
        with self._lock:
            self._drop(key)
            self._entries[key] = self._now(), script
            self._bytes += _size(script)
            while self._bytes > CACHE_BYTES:
                self._drop(next(iter(self._entries)))

    def _drop(self, key: tuple[str, str]) -> None:
        if entry := self._entries.pop(key, None):
            self._bytes -= _size(entry[1])


class PageResources:
    """Answers the requests of one page. A redirect goes back to the browser, and so comes again."""

    def __init__(
        self,
        page: Page,
        rows: Rows,
        settings: Settings,
        scripts: ScriptCache,
        get: Callable[[FetchRequest], FetchResponse | FetchError],
    ) -> None:
        self.missing: list[Missing] = []
        self._page, self._settings, self._gate = page, settings, blocks.gate(rows, settings)
        self._scripts, self._get = scripts, get
        self._answers: dict[str, Resource | None] = {}  # a page that polls gets the same again
        self._hosts: set[str] = set()
        self._requests = self._bytes = 0

    @property
    def sources(self) -> tuple[str, ...]:
        """For `Page.drawn_from`: the page's own URL, and each that it has had a response from."""
        answered = sorted(url for url, resource in self._answers.items() if resource)
        return tuple(dict.fromkeys((self._page.url, *answered)))

    def fetch(self, request: PageRequest) -> Resource | None:
        if not (url := urls.normalise(request.url)):
            return None
        if request.method not in ("GET", "HEAD"):
            return self._miss(url, f"the robot sends no {request.method}", is_lasting=True)
        if url not in self._answers:
            self._answers[url] = self._first_answer(url, request)
        return self._answers[url]

    def _first_answer(self, url: str, request: PageRequest) -> Resource | None:
        if reason := self._refusal(url):
            return self._miss(url, reason, is_lasting=True)
        if request.is_script and (script := self._scripts.get(self._page, url)):
            return script
        if limit := self._spend(url):
            return self._miss(url, f"the page is past its limit of {limit}", is_lasting=True)
        sent = _plain(request.headers, _BROWSERS_HEADERS)
        if self._settings.login_for(url):
            sent.pop("authorization", None)
        result = self._get(FetchRequest(url, MAX_BYTES, [f"{x}: {sent[x]}" for x in sent]))
        if isinstance(result, FetchError):
            return self._miss(url, result.detail or result.cause, is_lasting=result.cause in _RULES)
        self._bytes += len(result.body)
        if result.cut and result.status < 300:
            return self._miss(url, f"it is over {MAX_BYTES:,} bytes", is_lasting=True)
        resource = Resource(result.status, _plain(result.headers, _TRANSFER_HEADERS), result.body)
        if result.status >= 500 or result.is_throttled:
            self._miss(url, http_cause(result.status), is_lasting=False)
        elif result.status in (401, 403) or (request.is_script and result.status >= 400):
            self._miss(url, http_cause(result.status), is_lasting=True)
        elif request.is_script:
            self._scripts.put(self._page, url, resource)
        return resource

    def _refusal(self, url: str) -> str | None:
        """The scope is no reason: scripts often come from another's host."""
        page, settings = self._page, self._settings
        if sum(map(len, (url, *self.sources))) > MAX_URL_BYTES:
            return f"the page is past its limit of {MAX_URL_BYTES:,} bytes of URLs"
        if reason := drawings.refusal(self._gate, settings, page.url, page.audience, url):
            return reason
        return None if may_ask_for(page, url, settings) else drawings.BEHIND_A_LOGIN

    def _spend(self, url: str) -> str | None:
        """Count a request, or name the limit that forbids it."""
        if self._requests == MAX_REQUESTS:
            return f"{MAX_REQUESTS} requests"
        if self._bytes >= MAX_TOTAL_BYTES:
            return f"{MAX_TOTAL_BYTES:,} bytes"
        if len(self._hosts | {urls.host(url)}) > MAX_HOSTS:
            return f"{MAX_HOSTS} hosts"
        self._hosts.add(urls.host(url))
        self._requests += 1
        return None

    def _miss(self, url: str, reason: str, *, is_lasting: bool) -> Resource | None:
        """Always None, which refuses the request."""
        if len(self.missing) < MAX_REQUESTS:
            theirs, ours = (hosts.domain_of(urls.host(each)) for each in (url, self._page.url))
            self.missing.append(Missing(url, reason, theirs == ours, is_lasting))
        return None


def may_ask_for(page: Page, url: str, settings: Settings) -> bool:
    """A login serves only the pages of its own origin or audience, and shows others nothing."""
    if not (login := settings.login_for(url)):
        return True
    if login.audience == PUBLIC:
        return urls.origin(url) == urls.origin(page.url)
    return login.audience == page.audience


def _plain(headers: Mapping[str, str], left_out: re.Pattern[str]) -> dict[str, str]:
    """The headers that both libcurl and Chromium are sure to take."""
    joined = {name: value.replace("\n", ", ") for name, value in headers.items()}
    return {
        name: value
        for name, value in joined.items()
        if _HEADER_NAME.fullmatch(name) and not left_out.fullmatch(name)
        if value.isascii() and value.isprintable() and len(value) <= _MAX_HEADER
    }


def _size(script: Resource) -> int:
    return len(script.body) + 1000  # so that empty ones cannot pile up
