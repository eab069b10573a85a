"""API Gateway's part on one machine: HTTP requests become events for the search function."""

import errno
import logging
import math
import resource
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import TcpWSGIServer, create_server

from otsing.connections import Connections
from otsing.model.errors import OtsingError
from otsing.model.settings import Settings
from otsing.web import events
from otsing.web.events import Event
from otsing_local.invoke import bound

Function = Callable[[Event], Event]

STARTING: Event = {
    "statusCode": HTTPStatus.SERVICE_UNAVAILABLE,
    "multiValueHeaders": {
        "Content-Type": ["text/plain; charset=utf-8"],
        "Cache-Control": ["no-store"],
        "Retry-After": ["1"],
        "Refresh": ["1"],
    },
    "body": "Otsing is starting. This page loads again by itself.\n",
}

_THREADS = 8
_MAX_CONNECTIONS = 4000  # or half of the files that the system lets a process open
_MAX_HEADER_BYTES = 65_536  # with the request line
_REQUEST_SECONDS = 10  # from a connection's start, or its last answer, to the end of a request
_SEND_SECONDS = 60  # for a client to take a whole answer
_MAX_BODY_BYTES = 1_000_000
_REQUESTS_A_CONNECTION = 100  # so that clients spread over the processes that serve


class _Channel(HTTPChannel):
    """A connection that no slow client can keep for long, and that never holds up a thread.

    waitress's own time-out starts again with every byte, and misses a client that does not read.
    """

    requests: Any  # these two are waitress's own, and its type stubs are out of date
    requests_lock: threading.Lock
    _served_at = 0.0
    _served = 0

    def service(self) -> None:
        self._served += 1
        with self.requests_lock:
            # Pipelined answers would pile up until a thread had to wait for the client. By
            # RFC 9112 section 9.3.2, it sends the other requests again on a new connection.
            if len(self.requests) > 1 or self._served >= _REQUESTS_A_CONNECTION:
                self.requests[0].headers["CONNECTION"] = "close"
        self._served_at = math.inf
        try:
            super().service()
        finally:
            self._served_at = time.time()

    def readable(self) -> bool:
        """Called for every connection in each turn of the event loop, at least once a second."""
        allowed = _SEND_SECONDS if self.total_outbufs_len else _REQUEST_SECONDS
        if not self.requests and time.time() > max(self.creation_time, self._served_at) + allowed:
            self.handle_close()
            return False
        return super().readable()


def serving(
    connections: Connections,
    host: str,
    port: int,
    *,
    settings: Settings | None = None,
    stage: str = "",
) -> AbstractContextManager[str]:
    """Serve the site from these connections until the block ends. Yields its address."""
    search = bound("search", connections, (lambda: settings) if settings else None)
    return fronting(search, host, port, stage=stage)


@contextmanager
def fronting(function: Function, host: str, port: int, *, stage: str = "") -> Iterator[str]:
    """Pass requests to `function` until the block ends. Yields the address."""
    with hosting(relaying(function, stage), listen(host, port)) as address:
        yield address + (f"/{stage}" if stage else "")


@contextmanager
def hosting(
    application: WSGIApplication, listener: socket.socket, *, max_body_bytes: int = _MAX_BODY_BYTES
) -> Iterator[str]:
    """Serve from background threads until the block ends. Yields the address."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short wait is no news
    sockets: dict[int, Any] = {}
    server = create_server(
        application,
        map=sockets,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_connection_limit(),
        max_request_header_size=_MAX_HEADER_BYTES,
        max_request_body_size=max_body_bytes,
        asyncore_use_poll=True,
        clear_untrusted_proxy_headers=False,  # X-Forwarded-Proto only shapes the sender's own links
        ident="Otsing",
    )
    assert isinstance(server, TcpWSGIServer)
    server.channel_class = _Channel
    thread = threading.Thread(target=server.run, name="gateway", daemon=True)
    thread.start()
    host, port, *_ = listener.getsockname()
    try:
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        server.task_dispatcher.shutdown()
        trigger: Any = server.trigger
        trigger.pull_trigger(lambda: wasyncore.close_all(sockets))
        thread.join()


def relaying(function: Function, stage: str = "") -> WSGIApplication:
    return partial(_relay, function, stage)


def _connection_limit() -> int:
    """Also raises this process's limit on open files, as far as is needed and allowed."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * _MAX_CONNECTIONS
    if 0 <= soft < wanted:
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return _MAX_CONNECTIONS if soft == resource.RLIM_INFINITY else min(_MAX_CONNECTIONS, soft // 2)


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any free port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            raise OtsingError(f"Port {port} is in use; choose another with --port.") from None
        if code == errno.EACCES:
            raise OtsingError(f"Port {port} needs root; choose one over 1023.") from None
        raise OtsingError(
            f"Cannot listen on {host!r}; give --host an address of this machine, such as 127.0.0.1."
        ) from None


def _relay(
    function: Function, stage: str, environ: WSGIEnvironment, start_response: StartResponse
) -> Iterable[bytes]:
    path, prefix = _text(environ["PATH_INFO"]), f"/{stage}" if stage else ""
    if not f"{path}/".startswith(f"{prefix}/"):
        start_response("403 Forbidden", [])  # as API Gateway answers outside its stages
        return []
    parameters = dict(parse_qsl(_text(environ["QUERY_STRING"]), keep_blank_values=True))
    headers = {
        name.removeprefix("HTTP_").replace("_", "-").lower(): value
        for name, value in environ.items()
        if name.startswith("HTTP_")
    }
    if content_type := environ.get("CONTENT_TYPE"):
        headers["content-type"] = content_type
    event = events.get(path.removeprefix(prefix) or "/", parameters, headers, stage)
    event = events.with_body(event, environ["REQUEST_METHOD"], environ["wsgi.input"].read())
    event["requestContext"] |= {"path": path, "identity": {"sourceIp": environ["REMOTE_ADDR"]}}

    answer = function(event)
    status = HTTPStatus(answer["statusCode"])
    sent = [(name, each) for name, values in answer["multiValueHeaders"].items() for each in values]
    start_response(f"{status.value} {status.phrase}", sent)
    return [events.body_of(answer)]


def _text(wsgi_string: str) -> str:
    """WSGI hands over bytes as Latin-1 (PEP 3333)."""
    return wsgi_string.encode("latin-1").decode(errors="replace")
