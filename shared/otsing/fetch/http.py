"""One HTTP request, to an address that the caller has checked. It follows no redirect."""

import os

import certifi
import pycurl

from otsing.fetch import content_encoding
from otsing.fetch.exchange import FetchError, FetchRequest, FetchResponse, ResponseReader
from otsing.model.url_record import Cause

__all__ = ["Client", "FetchError", "FetchRequest", "FetchResponse"]

_TLS_ERRORS = {pycurl.E_SSL_CONNECT_ERROR, pycurl.E_PEER_FAILED_VERIFICATION}
_WEIRD_SERVER_REPLY, _TOO_LARGE = 8, 100  # libcurl's codes, which not every pycurl names
_SYNTAX_ERRORS = {
    _WEIRD_SERVER_REPLY,
    _TOO_LARGE,
    pycurl.E_UNSUPPORTED_PROTOCOL,
    pycurl.E_BAD_CONTENT_ENCODING,  # of Transfer-Encoding, since we unpack the body ourselves
}


class Client:
    """One host's connection, for the length of a batch."""

    def __init__(self, user_agent: str, timeout: float) -> None:
        self.downloaded = 0  # bytes on the wire
        self._timeout = timeout
        self._trusted = os.environ.get("SSL_CERT_FILE") or certifi.where()
        self._headers = [
            f"User-Agent: {user_agent}".encode(),
            b"Accept: */*",
            f"Accept-Encoding: {content_encoding.ACCEPTED}".encode(),
        ]
        self._curl = curl = pycurl.Curl()
        curl.setopt(pycurl.TIMEOUT_MS, max(1, round(timeout * 1000)))
        curl.setopt(pycurl.HTTP_CONTENT_DECODING, False)
        curl.setopt(pycurl.PROXY, "")  # a proxy would resolve the name again, past our check
        curl.setopt(pycurl.CAINFO, self._trusted)
        curl.setopt(pycurl.PATH_AS_IS, True)
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.BUFFERSIZE, 128 * 1024)

    def get(
        self, request: FetchRequest, address: str, port: int, *, reuse: bool
    ) -> FetchResponse | FetchError:
        """Without `reuse` the connection is closed, so libcurl cannot retry on it unasked."""
        curl, reader, failure = self._curl, ResponseReader(request), None
        pinned = f"[{address}]" if ":" in address else address
        curl.setopt(pycurl.URL, request.url)
        curl.setopt(pycurl.CONNECT_TO, [f"::{pinned}:{port}"])
        curl.setopt(pycurl.HTTPHEADER, self._header_lines(request))
        curl.setopt(pycurl.FORBID_REUSE, not reuse)
        curl.setopt(pycurl.HEADERFUNCTION, reader.header)
        # Any count but the piece's own stops the transfer.
        curl.setopt(pycurl.WRITEFUNCTION, lambda piece: None if reader.write(piece) else 0)
        try:
            curl.perform()
        except pycurl.error as error:
            failure = _failure(int(error.args[0]), curl.errstr()[:200])
        finally:
            self.downloaded += int(curl.getinfo(pycurl.SIZE_DOWNLOAD_T))
            self.downloaded += curl.getinfo(pycurl.HEADER_SIZE)
        return reader.result(address, failure)

    def get_leniently(
        self, request: FetchRequest, address: str, port: int
    ) -> FetchResponse | FetchError:
        """For a server whose answers libcurl refuses as malformed."""
        from otsing.fetch.lenient import Exchange

        exchange = Exchange(request, self._header_lines(request), self._timeout, self._trusted)
        result = exchange.run(address, port)
        self.downloaded += exchange.downloaded
        return result

    def close(self) -> None:
        self._curl.close()

    def _header_lines(self, request: FetchRequest) -> list[bytes]:
        """The request's own take the place of ours of the same name."""
        lines = [*self._headers, *(header.encode("latin-1") for header in request.headers)]
        return list({line.partition(b":")[0].lower(): line for line in lines}.values())


def _failure(code: int, message: str) -> FetchError:
    if code == pycurl.E_OPERATION_TIMEDOUT:
        return FetchError(Cause.TIMEOUT, message)
    if code == pycurl.E_COULDNT_CONNECT:
        return FetchError(Cause.CONNECTION, message)
    if code in _TLS_ERRORS:
        return FetchError(Cause.TLS, message)
    is_bad_chunk = code == pycurl.E_RECV_ERROR and "chunk" in message.lower()
    return FetchError(Cause.BROKEN, message, malformed=code in _SYNTAX_ERRORS or is_bad_chunk)
