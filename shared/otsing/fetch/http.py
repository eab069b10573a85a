"""One HTTP request, to an address that the caller has checked. It follows no redirect."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import certifi
import pycurl

from otsing.model.url_record import Cause

_MAX_OTHER_BYTES = 64_000  # of a body that is not wanted; reading a short one keeps the connection
_MAX_HEADER = 8000
_TLS_ERRORS = {pycurl.E_SSL_CONNECT_ERROR, pycurl.E_PEER_FAILED_VERIFICATION}


@dataclass(frozen=True)
class FetchRequest:
    url: str
    max_bytes: int  # after decompression; the body is cut there
    headers: Sequence[str] = ()
    wants: Callable[[str | None], bool] = lambda content_type: True


@dataclass(frozen=True)
class FetchResponse:
    status: int
    headers: Mapping[str, str]  # names in lower case; a repeated header is joined by "\n"
    body: bytes
    cut: bool
    address: str
    set_cookie: bool  # it changed the cookies that the next request will carry

    @property
    def location(self) -> str | None:
        """Where a redirect leads, as written; browsers read that header as UTF-8."""
        if self.status not in (301, 302, 303, 307, 308):
            return None
        first = self.headers.get("location", "").partition("\n")[0]
        return first.encode("latin-1").decode(errors="replace")

    @property
    def is_throttled(self) -> bool:
        return self.status in (429, 503)


@dataclass(frozen=True)
class FetchError:
    cause: Cause
    detail: str = ""

    @property
    def is_transient(self) -> bool:
        """Whether trying again in a moment is cheap, and could end otherwise."""
        return self.cause in (Cause.CONNECTION, Cause.BROKEN)


class Client:
    """One host's connection and cookies, for the length of a batch."""

    def __init__(self, user_agent: str, timeout: float, cookies: Sequence[str]) -> None:
        self.downloaded = 0  # bytes on the wire
        self._curl = curl = pycurl.Curl()
        curl.setopt(pycurl.USERAGENT, user_agent.encode())
        curl.setopt(pycurl.TIMEOUT_MS, max(1, round(timeout * 1000)))
        curl.setopt(pycurl.ACCEPT_ENCODING, "")  # all that this libcurl can decode
        curl.setopt(pycurl.PROXY, "")  # a proxy would resolve the name again, past our check
        curl.setopt(pycurl.CAINFO, os.environ.get("SSL_CERT_FILE") or certifi.where())
        curl.setopt(pycurl.PATH_AS_IS, True)
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.BUFFERSIZE, 128 * 1024)
        curl.setopt(pycurl.COOKIEFILE, "")
        for cookie in cookies:
            curl.setopt(pycurl.COOKIELIST, cookie.encode("latin-1"))

    def cookies(self) -> tuple[str, ...]:
        lines = self._curl.getinfo_raw(pycurl.INFO_COOKIELIST)
        return tuple(sorted(line.decode("latin-1") for line in lines))

    def get(
        self, request: FetchRequest, address: str, port: int, *, reuse: bool
    ) -> FetchResponse | FetchError:
        """Without `reuse` the connection is closed, so libcurl cannot retry on it unasked."""
        curl, reader, cookies = self._curl, _Reader(request), self.cookies()
        pinned = f"[{address}]" if ":" in address else address
        curl.setopt(pycurl.URL, request.url)
        curl.setopt(pycurl.CONNECT_TO, [f"::{pinned}:{port}"])
        curl.setopt(pycurl.HTTPHEADER, [header.encode("latin-1") for header in request.headers])
        curl.setopt(pycurl.FORBID_REUSE, not reuse)
        curl.setopt(pycurl.HEADERFUNCTION, reader.header)
        curl.setopt(pycurl.WRITEFUNCTION, reader.write)
        try:
            curl.perform()
        except pycurl.error as error:
            if not reader.cut:
                return FetchError(_cause(int(error.args[0])), curl.errstr()[:200])
        finally:
            self.downloaded += int(curl.getinfo(pycurl.SIZE_DOWNLOAD_T))
            self.downloaded += curl.getinfo(pycurl.HEADER_SIZE)
        body, changed = reader.body(), self.cookies() != cookies
        return FetchResponse(reader.status, reader.headers, body, reader.cut, address, changed)

    def close(self) -> None:
        self._curl.close()


class _Reader:
    def __init__(self, request: FetchRequest) -> None:
        self._request = request
        self._pieces: list[bytes] = []
        self._room: int | None = None
        self.status = 0
        self.headers: dict[str, str] = {}
        self.cut = False

    def header(self, line: bytes) -> None:
        text = line.decode("latin-1").strip()
        name, colon, value = text.partition(":")
        if text.startswith("HTTP/") and text.partition(" ")[2][:3].isdecimal():
            self.status, self.headers = int(text.partition(" ")[2][:3]), {}  # a 1xx came before
        elif colon:
            values = filter(None, [self.headers.get(name.lower()), value.strip()])
            self.headers[name.lower()] = "\n".join(values)[:_MAX_HEADER]

    def write(self, piece: bytes) -> int | None:
        if self._room is None:
            wanted = self.status < 300 and self._request.wants(self.headers.get("content-type"))
            self._room = self._request.max_bytes if wanted else _MAX_OTHER_BYTES
        self._pieces.append(piece[: self._room])
        self._room -= len(piece)
        self.cut = self._room < 0
        return 0 if self.cut else None  # any count but the piece's own stops the transfer

    def body(self) -> bytes:
        body = b"".join(self._pieces)
        self._pieces.clear()
        return body


def _cause(code: int) -> Cause:
    if code == pycurl.E_OPERATION_TIMEDOUT:
        return Cause.TIMEOUT
    if code == pycurl.E_COULDNT_CONNECT:
        return Cause.CONNECTION
    return Cause.TLS if code in _TLS_ERRORS else Cause.BROKEN
