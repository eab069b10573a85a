"""The web server of the site and the console: aiohttp's, with a WSGI application on threads.

A thread is given only a whole request, and hands back a whole response, so no client can hold one.
"""

import asyncio
import errno
import logging
import resource
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from io import BytesIO, IOBase
from itertools import count
from queue import SimpleQueue
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

import uvloop
from aiohttp import HttpVersion11, web

from otsing.model.errors import OtsingError

_THREADS = 48  # they start as they are needed, and many only wait
_MAX_CONNECTIONS = 4000  # or half of the files that the system lets a process open
_MAX_REQUEST_LINE_BYTES = 65_536
_MAX_HEADER_BYTES = 16_384
_MAX_HEADERS = 100
_MAX_BODY_BYTES = 4_000_000  # IndexNow takes 10,000 URLs at once
_REQUEST_SECONDS = 10  # for a request's head to arrive, and again for its body
_SEND_SECONDS = 60  # for a client to take a whole response
_REQUESTS_A_CONNECTION = 100  # on average, so that clients spread over the processes that serve

_log = logging.getLogger(__name__)
# aiohttp would log each malformed request, with its query and a traceback.
_unheard = logging.getLogger(f"{__name__}.clients")
_unheard.disabled = True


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


@contextmanager
def hosting(
    application: WSGIApplication, listener: socket.socket, *, max_body_bytes: int = _MAX_BODY_BYTES
) -> Iterator[str]:
    """Serve from background threads until the block ends. Yields the address."""
    host, port, *_ = listener.getsockname()
    loop, ending = uvloop.new_event_loop(), asyncio.Event()
    server = _Server(application, listener, max_body_bytes)

    def serve() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(server.run(ending))

    thread = threading.Thread(target=serve, name="server", daemon=True)
    thread.start()
    try:
        yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    finally:
        loop.call_soon_threadsafe(ending.set)
        thread.join()


class _Server:
    def __init__(
        self, application: WSGIApplication, listener: socket.socket, max_body_bytes: int
    ) -> None:
        self._listener, self._max_body_bytes = listener, max_body_bytes
        self._threads = _Threads(application)
        self._served = count(1)
        host, port, *_ = listener.getsockname()
        self._environ: WSGIEnvironment = {
            "SCRIPT_NAME": "",
            "SERVER_NAME": host,
            "SERVER_PORT": str(port),
            "wsgi.version": (1, 0),
            "wsgi.url_scheme": "http",
            "wsgi.errors": sys.stderr,
            "wsgi.file_wrapper": lambda file, block_size=0: file,  # aiohttp streams it
            "wsgi.multithread": True,
            "wsgi.multiprocess": True,
            "wsgi.run_once": False,
        }

    async def run(self, ending: asyncio.Event) -> None:
        limit = _connection_limit()
        http = web.Server(
            self._handle,
            logger=_unheard,
            access_log=None,
            auto_decompress=False,
            keepalive_timeout=_REQUEST_SECONDS,
            max_line_size=_MAX_REQUEST_LINE_BYTES,
            max_field_size=_MAX_HEADER_BYTES,
            max_headers=_MAX_HEADERS,
        )
        accepting = await asyncio.get_running_loop().create_server(
            lambda: http() if len(http.connections) < limit else _HangUp(),
            sock=self._listener,
            backlog=socket.SOMAXCONN,
        )
        await ending.wait()
        accepting.close()
        http.pre_shutdown()
        await http.shutdown(timeout=1)
        self._threads.close()

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        body = await self._body(request) if request.body_exists else b""
        response = await self._threads.call(self._environ_of(request, body))
        if next(self._served) % _REQUESTS_A_CONNECTION == 0:
            response.force_close()
        if transport := request.transport:
            transport.set_write_buffer_limits(0)  # so that `write_eof` waits for the last byte
            timeout = asyncio.get_running_loop().call_later(_SEND_SECONDS, transport.abort)
            try:
                await response.prepare(request)
                await response.write_eof()
            finally:
                timeout.cancel()
        return response

    async def _body(self, request: web.BaseRequest) -> bytes:
        if (size := request.content_length or 0) > self._max_body_bytes:
            raise web.HTTPRequestEntityTooLarge(self._max_body_bytes, size)
        expects = request.headers.get("Expect", "").lower() == "100-continue"
        if expects and request.version == HttpVersion11 and request.transport:
            request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")  # RFC 9110, 10.1.1
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                return await request.clone(client_max_size=self._max_body_bytes).read()
        except TimeoutError:
            raise web.HTTPRequestTimeout from None

    def _environ_of(self, request: web.BaseRequest, body: bytes) -> WSGIEnvironment:
        """PEP 3333, in which bytes are passed as Latin-1."""
        target = request.raw_path if request.raw_path[:1] == "/" else request.rel_url.raw_path_qs
        path, _, query = target.encode(errors="surrogateescape").partition(b"?")
        environ = self._environ | {
            "REQUEST_METHOD": request.method,
            "PATH_INFO": unquote_to_bytes(path).decode("latin-1"),
            "QUERY_STRING": query.decode("latin-1"),
            "SERVER_PROTOCOL": f"HTTP/{request.version.major}.{request.version.minor}",
            "REMOTE_ADDR": request.remote or "",
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(body)),
            "wsgi.input": BytesIO(body),
        }
        for name, value in request.raw_headers:
            # `X_Audience` must not pass for the `X-Audience` that only a trusted proxy may send.
            if b"_" not in name and name.lower() != b"transfer-encoding":
                key = "HTTP_" + name.decode("latin-1").upper().replace("-", "_")
                text = value.decode("latin-1")
                environ[key] = f"{environ[key]}, {text}" if key in environ else text
        return environ


class _Threads:
    """Not an executor, whose threads would hold up the end of the program."""

    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._waiting: SimpleQueue[tuple[WSGIEnvironment, asyncio.Future[web.Response]] | None]
        self._waiting = SimpleQueue()
        self._started = self._in_flight = 0

    async def call(self, environ: WSGIEnvironment) -> web.Response:
        self._in_flight += 1
        if self._started < min(self._in_flight, _THREADS):
            self._started += 1
            threading.Thread(target=self._work, name="request", daemon=True).start()
        response: asyncio.Future[web.Response] = asyncio.get_running_loop().create_future()
        self._waiting.put((environ, response))
        try:
            return await response
        finally:
            self._in_flight -= 1

    def close(self) -> None:
        for _ in range(self._started):
            self._waiting.put(None)

    def _work(self) -> None:
        for environ, future in iter(self._waiting.get, None):
            response = _call(self._application, environ)
            with suppress(RuntimeError):  # the server has ended meanwhile
                future.get_loop().call_soon_threadsafe(_resolve, future, response)


def _resolve(future: asyncio.Future[web.Response], response: web.Response) -> None:
    if not future.cancelled():
        future.set_result(response)


class _HangUp(asyncio.Protocol):
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        transport.close()


def _call(application: WSGIApplication, environ: WSGIEnvironment) -> web.Response:
    response = web.Response(headers={"Server": "Otsing"})
    written: list[bytes] = []

    def start_response(
        status: str, headers: list[tuple[str, str]], exc_info: object = None
    ) -> Callable[[bytes], None]:
        response.set_status(int(status[:3]))
        response.headers.extend(headers)
        return written.append

    try:
        chunks = application(environ, start_response)
        if isinstance(chunks, IOBase):
            response.body = chunks
            return response
        try:
            written += chunks
        finally:
            if hasattr(chunks, "close"):
                chunks.close()
    except Exception:
        _log.exception("A request failed.")
        return web.Response(status=HTTPStatus.INTERNAL_SERVER_ERROR)
    response.body = b"".join(written)
    return response


def _connection_limit() -> int:
    """Also raises this process's limit on open files, as far as is needed and allowed."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * _MAX_CONNECTIONS
    if 0 <= soft < wanted:
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return _MAX_CONNECTIONS if soft == resource.RLIM_INFINITY else min(_MAX_CONNECTIONS, soft // 2)
