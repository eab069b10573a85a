"""Opens one page in a profile of its own, answers its requests, and reads what it has drawn."""

import json
import time
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from otsing.render.chromium import MAX_MEMORY, Chromium
from otsing.render.devtools import BrowserError, Json, PastLimit

MAX_SECONDS = 30  # in the browser; waiting for a server or for the crawl delay does not count
MAX_ROUTES = 100
_ROUTE_SECONDS = 1  # that each route adds to MAX_SECONDS
MAX_HTML = 10_000_000  # characters
_LAST_SECONDS = 10  # for reading a page whose scripts had to be stopped
_POLL_SECONDS = 0.1

# The page's clock is virtual: it stands still during a request, and jumps from timer to timer.
_LOAD_MILLISECONDS = 5000
_STEP_MILLISECONDS = 500
_MAX_STEPS = 10  # for a page that never stops changing
_FRAME_SECONDS = 0.04  # animation frames and IndexedDB take real time
_STALL_SECONDS = 1.0
_TASKS_BEFORE_TIME_MOVES = 1000

# chromium.py leaves no other way to the network, and this keeps a page from trying. `sandbox`
# forbids popups, downloads, forms and dialogues, and `http:` does not match a WebSocket's scheme.
_POLICY = (
    "sandbox allow-scripts allow-same-origin; connect-src http: https: data: blob:;"
    " worker-src 'none'; frame-src 'none'; object-src 'none'; img-src 'none'; font-src 'none';"
    " media-src 'none'; manifest-src 'none'"
)
# Well-made scripts test for these, and do without.
_WITHOUT_FEATURES = """
    for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
        delete window[name];
    }
    delete Navigator.prototype.serviceWorker;
"""
_SNAPSHOT = files(__package__).joinpath("snapshot.js").read_text()
_FETCHED_TYPES = ("Script", "XHR", "Fetch")


@dataclass(frozen=True)
class PageRequest:
    url: str
    method: str
    headers: Mapping[str, str]
    is_script: bool


@dataclass(frozen=True)
class Resource:
    status: int
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""


@dataclass(frozen=True)
class Drawing:
    html: str
    is_cut_short: bool  # its scripts ran out of time


class _TimeIsUp(Exception):
    pass


# Styles hide no text from search, but loaders wait for them. So each is sent, empty.
_NO_STYLE = Resource(200, {"content-type": "text/css", "access-control-allow-origin": "*"})
_STAY = Resource(204)
# The browser still checks the CORS headers of the real answer.
_ANY_REQUEST = {"access-control-allow-methods": "GET", "access-control-allow-credentials": "true"}


class Tab:
    def __init__(
        self,
        browser: Chromium,
        fetch: Callable[[PageRequest], Resource | None],
        check: Callable[[], None],
    ) -> None:
        """`fetch` gives None to refuse a request. `check` is called often, and may raise."""
        self._browser, self._devtools = browser, browser.devtools
        self._fetch, self._check = fetch, check
        self._ends_at = time.monotonic() + MAX_SECONDS
        self._session: str | None = None
        self._world = 0
        self._document: Resource | None = None  # until the browser has asked for it
        self._left_for = ""
        self._requests = 0
        self._is_clock_running = False

    def draw(self, url: str, html: str, user_agent: str) -> Drawing:
        """After any exception, the browser is not fit for another page."""
        headers = {"content-type": "text/html; charset=utf-8", "content-security-policy": _POLICY}
        self._document = Resource(200, headers, html.encode(errors="replace"))
        try:
            profile = self._open(user_agent)
            drawing = self._read(url)
            if profile:
                self._session = None
                self._call("Target.disposeBrowserContext", **profile)
        except _TimeIsUp:
            raise PastLimit(f"its scripts ran for more than {MAX_SECONDS} seconds") from None
        except BrowserError:
            if self._browser.is_out_of_memory:
                raise PastLimit(f"it took more than {MAX_MEMORY >> 20} MiB") from None
            raise
        return drawing

    def _open(self, user_agent: str) -> Json:
        """Returns what names the tab's profile, unless the browser itself is for one page."""
        is_shared = not self._browser.program.single_process
        profile = self._call("Target.createBrowserContext") if is_shared else {}
        self._call("Browser.setDownloadBehavior", behavior="deny", **profile)
        target = self._call("Target.createTarget", url="about:blank", **profile)
        self._session = self._call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        self._send("Inspector.enable")
        self._send("Page.enable")
        self._send("Emulation.setUserAgentOverride", userAgent=user_agent)
        self._send("Page.addScriptToEvaluateOnNewDocument", source=_WITHOUT_FEATURES)
        self._call("Fetch.enable")
        return profile

    def _read(self, url: str) -> Drawing:
        navigation = self._call("Page.navigate", url=url)
        if error := navigation.get("errorText"):
            raise BrowserError(f"the browser would not open it ({error})")
        frame, is_kept, is_cut_short = navigation["frameId"], False, False
        try:
            self._enter(frame)
            self._settle(_LOAD_MILLISECONDS)
            self._evaluate("keepPage")
            is_kept = True
            self._follow_routes()
        except _TimeIsUp:
            is_cut_short = True
            self._ends_at = time.monotonic() + _LAST_SECONDS
            self._send("Emulation.setScriptExecutionDisabled", value=True)
            self._send("Runtime.terminateExecution")
            if not is_kept:
                self._keep_stopped_page(frame)
        return Drawing(self._evaluate("html", self._left_for, MAX_HTML), is_cut_short)

    def _keep_stopped_page(self, frame: str) -> None:
        with suppress(BrowserError):  # if no script was running, this one is terminated instead
            self._run("0")
        self._enter(frame)
        self._evaluate("keepPage")

    def _follow_routes(self) -> None:
        routes = list(dict.fromkeys(self._evaluate("routes")))
        left_for = self._left_for
        for number, route in enumerate(routes):  # the list grows as it is read
            if number == MAX_ROUTES:
                break
            self._ends_at += _ROUTE_SECONDS
            self._evaluate("go", route)
            self._settle(_STEP_MILLISECONDS)
            self._evaluate("keepRoute", route)
            routes += [x for x in dict.fromkeys(self._evaluate("routes")) if x not in routes]
        self._left_for = left_for

    def _settle(self, milliseconds: int) -> None:
        """Let the page run for that long, and then until a step changes nothing."""
        state = None
        for step in range(_MAX_STEPS):
            self._run_clock(_STEP_MILLISECONDS if step else milliseconds)
            before, state = state, (self._evaluate("state"), self._requests)
            if state == before and state[0].startswith("complete"):
                return
            self._next(_FRAME_SECONDS)

    def _run_clock(self, milliseconds: int) -> None:
        policy, self._is_clock_running = "Emulation.setVirtualTimePolicy", True
        limit = {"maxVirtualTimeTaskStarvationCount": _TASKS_BEFORE_TIME_MOVES}
        self._send(policy, policy="pauseIfNetworkFetchesPending", budget=milliseconds, **limit)
        while self._is_clock_running:
            if not self._next(_STALL_SECONDS):
                # An answer whose body is never read counts as pending for good.
                self._send(policy, policy="advance", **limit)

    def _enter(self, frame: str) -> None:
        self._world = self._call("Page.createIsolatedWorld", frameId=frame)["executionContextId"]
        self._run(_SNAPSHOT)

    def _evaluate(self, function: str, *arguments: object) -> Any:
        """Call a function of snapshot.js."""
        return self._run(f"otsing.{function}(...{json.dumps(arguments)})")

    def _run(self, code: str) -> Any:
        where = {"contextId": self._world} if self._world else {}
        answer = self._call("Runtime.evaluate", expression=code, returnByValue=True, **where)
        if "exceptionDetails" in answer:
            raise BrowserError("its scripts left no document that can be read")
        return answer["result"].get("value")

    def _send(self, method: str, **params: object) -> int:
        return self._devtools.send(method, self._session, **params)

    def _call(self, method: str, **params: object) -> Json:
        id = self._send(method, **params)
        while not (message := self._next(_POLL_SECONDS)) or message.get("id") != id:
            pass
        if "error" in message:
            raise BrowserError(f"the browser refused {method} ({message['error']['message']})")
        result: Json = message["result"]
        return result

    def _next(self, seconds: float) -> Json | None:
        """Wait that long for a message, and act on it if it is an event of this tab's."""
        self._check()
        if time.monotonic() > self._ends_at:
            raise _TimeIsUp
        message = self._devtools.receive(seconds)
        if message and self._session and message.get("sessionId") == self._session:
            match message.get("method"):
                case "Fetch.requestPaused":
                    self._answer(message["params"])
                case "Emulation.virtualTimeBudgetExpired":
                    self._is_clock_running = False
                case "Inspector.targetCrashed":
                    raise PastLimit("it crashed the browser, most likely for want of memory")
        return message

    def _answer(self, event: Json) -> None:
        started, id = time.monotonic(), event["requestId"]
        resource = self._resource(event["resourceType"], event["request"])
        self._requests += 1
        self._ends_at += time.monotonic() - started
        if not resource:
            self._send("Fetch.failRequest", requestId=id, errorReason="BlockedByClient")
            return
        self._send(
            "Fetch.fulfillRequest",
            requestId=id,
            responseCode=resource.status,
            responsePhrase="OK",  # Chromium wants one for a status that it does not know
            responseHeaders=[{"name": name, "value": x} for name, x in resource.headers.items()],
            body=b64encode(resource.body).decode(),
        )

    def _resource(self, kind: str, request: Json) -> Resource | None:
        headers = {name.lower(): value for name, value in request["headers"].items()}
        if kind == "Document":
            document, self._document = self._document, None
            self._left_for = "" if document else request["url"]
            return document or _STAY
        if kind == "Stylesheet":
            return _NO_STYLE
        if request["method"] == "OPTIONS":
            asked = {
                "access-control-allow-origin": headers.get("origin", "*"),
                "access-control-allow-headers": headers.get("access-control-request-headers", ""),
            }
            return Resource(204, _ANY_REQUEST | asked)
        if kind not in _FETCHED_TYPES:
            return None
        is_script = kind == "Script"
        return self._fetch(PageRequest(request["url"], request["method"], headers, is_script))
