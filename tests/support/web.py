"""A small web for tests: one real HTTP server on loopback that plays any number of hosts."""

import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = b""  # an iterable is sent piece by piece
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Request:
    url: str
    headers: dict[str, str]  # names in lower case
    started: float
    ended: float = 0.0  # just before the last byte of the answer left
    status: int = 0

    @property
    def host(self):
        return urlsplit(self.url).netloc

    @property
    def path(self):
        return self.url.removeprefix(f"http://{self.host}")


def page(title, text="", *links, head=""):
    anchors = " ".join(f'<a href="{link}">link</a>' for link in links)
    return f"<html><head><title>{title}</title>{head}</head><body><p>{text}</p>{anchors}</body>"


def redirect(location, status=301, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


class Web(dict):
    """Maps URLs to a str, bytes, a Reply, or a function from a Request to one of these."""

    def __init__(self, clock=time.time, port=0):
        super().__init__()
        self.log = []
        self.clock = clock
        self.otherwise = Reply("Not found", 404)
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.web = self
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.connect_to = {"*.test": self.address}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def fetched(self):
        """The URLs asked for, in order, apart from robots.txt."""
        return [request.url for request in self.log if request.path != "/robots.txt"]


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """A robot that hangs up, or is killed, is no error of the server's."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        web = self.server.web
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(f"http://{headers['host']}{self.path}", headers, web.clock())
        web.log.append(request)
        reply = web.get(request.url, web.otherwise)
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        sent = {"Content-Type": "text/html; charset=utf-8"}
        sent |= (
            {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        )
        sent |= {name.title(): value for name, value in reply.headers.items()}
        request.status, request.ended = reply.status, web.clock()
        self.send_response(reply.status)
        for name, value in sent.items():
            self.send_header(name, str(value))
        self.end_headers()
        with suppress(ConnectionError):
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass
