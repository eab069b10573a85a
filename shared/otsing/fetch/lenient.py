"""HTTP/1 as Chromium reads it, for the servers whose answers libcurl refuses as malformed.

libcurl has no option to pass over a stray header line, an odd status line, a Content-Length that
is no number or an unknown Transfer-Encoding. What could let one answer pass for another stays
refused, as in Chromium: two different lengths or locations, a NUL, a body that ends early.
"""

import re
import socket
import ssl
import time
from collections.abc import Iterator, Sequence

from otsing.fetch.exchange import FetchError, FetchRequest, FetchResponse, ResponseReader
from otsing.model import urls
from otsing.model.url_record import Cause

MAX_HEAD_BYTES = 256 * 1024

_PIECE = 64 * 1024
_HEAD_END = re.compile(rb"\n\r?\n")
_LINE_END = re.compile(rb"\n")
_STATUS_LINE = re.compile(
    rb".{0,4}?http(?:/(?P<version>\d\.\d))?\S*(?: +(?P<code>\d{3}))?[^\r\n]*", re.I | re.DOTALL
)
_HEADER = re.compile(rb"[^\s:]+[ \t]*:.*")
_CHUNK_SIZE = re.compile(rb"([0-9a-f]+) *(?:;.*)?\r?\n", re.I)


class _Malformed(Exception):
    pass


class Exchange:
    """One request, on a connection of its own."""

    def __init__(
        self, request: FetchRequest, headers: Sequence[bytes], timeout: float, trusted: str
    ) -> None:
        """`trusted` is the file of certificates."""
        self.downloaded = 0
        self._url, self._headers, self._trusted = request.url, headers, trusted
        self._reader, self._buffer = ResponseReader(request), bytearray()
        self._ends_at = time.monotonic() + timeout

    def run(self, address: str, port: int) -> FetchResponse | FetchError:
        failure = None
        try:
            with self._connected(address, port) as self._socket:
                self._socket.sendall(self._message())
                for piece in self._body(self._read_head()):
                    if not self._reader.write(piece):
                        break
        except TimeoutError:
            failure = FetchError(Cause.TIMEOUT, "the answer took longer than crawl.timeout")
        except ssl.SSLError as error:
            failure = FetchError(Cause.TLS, str(error)[:200])
        except (OSError, _Malformed) as error:
            cause = Cause.BROKEN if hasattr(self, "_socket") else Cause.CONNECTION
            failure = FetchError(cause, str(error)[:200])
        return self._reader.result(address, failure)

    def _connected(self, address: str, port: int) -> socket.socket:
        plain = socket.create_connection((address, port), self._time_left())
        if not self._url.startswith("https:"):
            return plain
        with plain:  # the TLS socket takes its descriptor over
            name = urls.host_name(urls.host(self._url)).strip("[]")
            context = ssl.create_default_context(cafile=self._trusted)
            return context.wrap_socket(plain, server_hostname=name)

    def _message(self) -> bytes:
        target = self._url.removeprefix(urls.origin(self._url))
        first = f"GET {target} HTTP/1.1\r\nHost: {urls.host(self._url)}\r\nConnection: close"
        return b"\r\n".join([first.encode(), *self._headers, b"", b""])

    def _read_head(self) -> bool:
        """Gives the reader the head, tidied. Returns whether the body is chunked."""
        while True:
            head = self._take_through(_HEAD_END)
            if b"\0" in head or not (status := _STATUS_LINE.match(head)):
                raise _Malformed("the answer is not HTTP")
            if not (code := status["code"] or b"200").startswith(b"1"):
                break
        unfolded = re.sub(rb"[\r\n]+[ \t]+", b" ", head[status.end() :])
        self._reader.header(b"HTTP/1.1 " + code)
        for line in filter(_HEADER.fullmatch, unfolded.splitlines()):
            self._reader.header(line)
        if len(set(self._reader.headers.get("location", "").split("\n"))) > 1:
            raise _Malformed("the answer has two different locations")
        self._reader.header(b"")
        return (status["version"] or b"") >= b"1.1" and "chunked" in self._list("transfer-encoding")

    def _body(self, chunked: bool) -> Iterator[bytes]:
        lengths = self._list("content-length")
        if self._reader.status in (204, 205, 304):
            return
        if chunked:
            yield from self._chunks()
        elif len(lengths) > 1:
            raise _Malformed("the answer has two different lengths")
        elif re.fullmatch("[0-9]{1,18}", length := lengths.pop()):
            yield from self._exactly(int(length))
        else:
            while self._buffer or self._receive():
                yield self._take(_PIECE)

    def _chunks(self) -> Iterator[bytes]:
        while found := _CHUNK_SIZE.fullmatch(self._take_through(_LINE_END)):
            if not (size := int(found[1], 16)):
                while self._take_through(_LINE_END).strip():  # trailers
                    pass
                return
            yield from self._exactly(size)
            if self._take_through(_LINE_END).strip():
                break
        raise _Malformed("the body is not chunked, as Transfer-Encoding says")

    def _list(self, name: str) -> set[str]:
        values = re.split("[,\n]", self._reader.headers.get(name, ""))
        return {value.strip().lower() for value in values}

    def _exactly(self, size: int) -> Iterator[bytes]:
        while size:
            if not (self._buffer or self._receive()):
                raise _Malformed(f"the answer ends {size:,} bytes early")
            piece = self._take(size)
            size -= len(piece)
            yield piece

    def _take_through(self, end: re.Pattern[bytes]) -> bytes:
        searched = 0
        while not (found := end.search(self._buffer, searched, MAX_HEAD_BYTES)):
            searched = max(0, len(self._buffer) - 2)
            if len(self._buffer) >= MAX_HEAD_BYTES:
                raise _Malformed(f"the answer's head is over {MAX_HEAD_BYTES:,} bytes")
            if not self._receive():
                raise _Malformed("the answer ends early, or is not HTTP")
        return self._take(found.end())

    def _take(self, size: int) -> bytes:
        taken = bytes(self._buffer[:size])
        del self._buffer[:size]
        return taken

    def _receive(self) -> bool:
        self._socket.settimeout(self._time_left())
        piece = self._socket.recv(_PIECE)
        self._buffer += piece
        self.downloaded += len(piece)
        return bool(piece)

    def _time_left(self) -> float:
        if (left := self._ends_at - time.monotonic()) <= 0:
            raise TimeoutError
        return left
