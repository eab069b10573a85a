"""A request, its response, and the putting together of the one that is arriving."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from otsing.fetch.content_encoding import BadEncoding, Unpacker
from otsing.model import media
from otsing.model.url_record import Cause

_MAX_OTHER_BYTES = 64_000  # of a body that is not wanted; reading a short one keeps the connection
_MAX_HEADER = 16_000
_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True)
class FetchRequest:
    url: str
    max_bytes: int  # after decompression; the body is cut there
    headers: Sequence[str] = ()
    wants: Callable[[str | None], bool] = lambda content_type: True
    anonymous: bool = False  # no login is sent, even under its prefix


@dataclass(frozen=True)
class FetchResponse:
    status: int
    headers: Mapping[str, str]  # names in lower case; a repeated header is joined by "\n"
    body: bytes
    cut: bool
    address: str
    set_cookie: bool = False  # it changed the cookies that the next request will carry

    @property
    def location(self) -> str | None:
        """Where a redirect leads, as written; browsers read that header as UTF-8."""
        if self.status not in _REDIRECTS:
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
    malformed: bool = False  # libcurl refused the answer's syntax, which a browser may forgive

    @property
    def is_transient(self) -> bool:
        """Whether trying again in a moment is cheap, and could end otherwise."""
        return self.cause in (Cause.CONNECTION, Cause.BROKEN)


class ResponseReader:
    """Is given the lines of the head, and then the pieces of the body."""

    def __init__(self, request: FetchRequest) -> None:
        self._request = request
        self._body = bytearray()
        self._unpacker: Unpacker | None = None
        self._room = self._received = 0
        self._fault: BadEncoding | None = None
        self._cut = self._has_head = False
        self.status = 0
        self.headers: dict[str, str] = {}

    def header(self, line: bytes) -> None:
        text = line.decode("latin-1").strip()
        name, colon, value = text.partition(":")
        if text[:5].upper() == "HTTP/" and (code := text.partition(" ")[2][:3]).isdecimal():
            self.status, self.headers = int(code), {}  # a 1xx may have come before
        elif colon:
            name = name.strip().lower()
            values = filter(None, [self.headers.get(name), value.strip()])
            self.headers[name] = "\n".join(values)[:_MAX_HEADER]
        elif not text:
            self._has_head = self.status >= 200

    def write(self, piece: bytes) -> bool:
        """Returns whether more is of use."""
        try:
            self._unpacker = self._unpacker or self._begin()
            self._body += self._unpacker.unpack(piece)
            self._received += len(piece)
        except BadEncoding as fault:
            self._fault = fault
            return False
        if len(self._body) > self._room and self.status < 300 and self._is_known_file():
            self._room = self._request.max_bytes
        is_endless = self._received > 2 * self._room + _MAX_OTHER_BYTES  # and unpacks to little
        self._cut = len(self._body) > self._room or self._unpacker.overflowed or is_endless
        return not self._cut

    def result(self, address: str, error: FetchError | None) -> FetchResponse | FetchError:
        """`error` is what ended the transfer, if anything did."""
        if self._fault:
            return FetchError(Cause.BROKEN, str(self._fault)[:200])
        if error and not self._is_enough():
            return error
        del self._body[self._room :]
        return FetchResponse(self.status, self.headers, bytes(self._body), self._cut, address)

    def _begin(self) -> Unpacker:
        request = self._request
        is_wanted = self.status < 300 and request.wants(self.headers.get("content-type"))
        self._room = request.max_bytes if is_wanted else min(request.max_bytes, _MAX_OTHER_BYTES)
        packing = "" if self._is_redirect() else self.headers.get("content-encoding", "")
        return Unpacker(packing, request.max_bytes)

    def _is_known_file(self) -> bool:
        return media.has_signature(bytes(self._body[: media.SIGNATURE_BYTES]))

    def _is_redirect(self) -> bool:
        return self._has_head and self.status in _REDIRECTS

    def _is_enough(self) -> bool:
        """A browser reads no redirect's body, and takes a length that is the unpacked body's."""
        is_whole = self._has_head and self.headers.get("content-length") == str(len(self._body))
        return self._cut or self._is_redirect() or (is_whole and "content-encoding" in self.headers)
