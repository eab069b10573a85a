"""The records of a WARC or ARC file, one at a time, with any damage named."""

import base64
import gzip
import hashlib
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from io import BufferedReader
from typing import Any

from warcio.exceptions import ArchiveLoadFailed  # type: ignore[import-untyped]
from warcio.recordloader import ArcWarcRecordLoader  # type: ignore[import-untyped]

from otsing.model.errors import OtsingError
from otsing.model.page import MAX_BYTES

MAX_HEADER_BYTES = 1_000_000
_KEPT_BYTES = MAX_BYTES + MAX_BYTES // 10  # with room for the framing of chunks
_OTHER_PACKINGS = {
    (b"PK\x03\x04",): "a zip or WACZ file; unzip it and import the WARC files in it",
    (b"\x28\xb5\x2f\xfd", b"\x5d\x2a\x4d\x18"): "packed with zstd; unpack it first",
}
_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")
_DAMAGE = (ArchiveLoadFailed, gzip.BadGzipFile, zlib.error, EOFError, ValueError)


class BadArchive(OtsingError):
    """The file cannot be read from here on."""


@dataclass(frozen=True)
class WarcRecord:
    fields: dict[str, str]  # the record's own header, with names in lower case
    status: str  # of the HTTP response that it holds, if any
    headers: dict[str, str]  # of that response, likewise; a repeated one is joined by "\n"
    payload: bytes  # as it was sent, up to a little over MAX_BYTES
    whole: bool  # the payload did not go on beyond that
    is_intact: bool  # as far as its block's digest can tell


class Digest:
    """A value such as WARC-Block-Digest has, to compare with the bytes that it is given."""

    def __init__(self, labelled: str) -> None:
        algorithm, _, self._value = labelled.partition(":")
        algorithm = algorithm.lower().replace("-", "")
        self._hash = hashlib.new(algorithm) if algorithm in _ALGORITHMS else None

    def update(self, data: bytes) -> None:
        if self._hash:
            self._hash.update(data)

    def matches(self) -> bool | None:
        """None if there is no digest that we know how to check."""
        if not self._hash:
            return None
        raw = self._hash.digest()
        spellings = (base64.b16encode, base64.b32encode, base64.b64encode, base64.urlsafe_b64encode)
        given = self._value.lower().rstrip("=")
        return any(given == encode(raw).decode().lower().rstrip("=") for encode in spellings)


def read(file: BufferedReader) -> Iterator[WarcRecord]:
    """Every record up to the first that is cut or damaged, which raises BadArchive.

    warcio's own iterator passes over both in silence, so only its loader is used.
    """
    source, loader = _Stream(file), ArcWarcRecordLoader(verify_http=False)
    number = 1
    try:
        line = source.first_line()
        if not line.startswith((b"WARC/", b"filedesc://")):
            raise BadArchive(f"{file.name} is {source.other_kind}.")
        kind = "warc" if line.startswith(b"WARC/") else "arc"
        while line:
            opened = loader.parse_record_stream(source, line, kind, no_record_parse=True)
            record = _record(opened, loader, source)
            line = source.first_line()  # reading on checks the gzip member that has just ended
            yield record
            number += 1
        if source.cut:
            raise EOFError
    except _DAMAGE:
        problem = "cut short" if source.ended else "damaged"
        raise BadArchive(
            f"{file.name} is {problem} at record {number:,}; get a whole copy and import that."
        ) from None


class _Stream:
    """The file's bytes, unzipped, with a limit on the header that warcio reads into memory."""

    def __init__(self, file: BufferedReader) -> None:
        start = file.peek(4)
        self.is_gzipped = start.startswith(b"\x1f\x8b")
        self._file = gzip.GzipFile(fileobj=file) if self.is_gzipped else file
        self.digest = Digest("")  # of what is read from now on
        self._allowance = MAX_HEADER_BYTES
        self.ended = self.cut = False
        self.other_kind = next(
            (kind for marks, kind in _OTHER_PACKINGS.items() if start.startswith(marks)),
            "not a WARC file; name a .warc, .warc.gz or .arc file",
        )

    def first_line(self) -> bytes:
        """Of the next record, or nothing at the end."""
        self._allowance = MAX_HEADER_BYTES
        try:
            while (line := self.readline(MAX_HEADER_BYTES)).isspace():
                pass
        except EOFError:
            return b""
        return line

    def readline(self, size: int = MAX_HEADER_BYTES) -> bytes:
        if self._allowance <= 0:
            raise ValueError("a header without end")
        size = min(size, self._allowance)
        line = self._take(self._file.readline, size)
        self._allowance -= len(line)
        self.ended = len(line) < size and not line.endswith(b"\n")
        return line

    def read(self, size: int) -> bytes:
        return self._take(self._file.read, size)

    def _take(self, method: Callable[[int], bytes], size: int) -> bytes:
        try:
            data = method(size)
        except EOFError:
            self.ended = self.cut = True
            raise
        self.ended = not data
        self.digest.update(data)
        return data


def _record(opened: Any, loader: Any, source: _Stream) -> WarcRecord:
    fields, block = _by_name(opened.rec_headers), opened.raw_stream
    if not fields.get("content-length", "").isdecimal():
        raise ValueError("a record without a length")
    url = fields.get("warc-target-uri", "").lower()
    # gzip has a checksum of its own, which no writer gets wrong.
    source.digest = Digest("" if source.is_gzipped else fields.get("warc-block-digest", ""))
    http = loader.load_http_headers(opened.rec_type, url, block, opened.length)
    payload = block.read(_KEPT_BYTES)
    whole = not block.limit
    while block.read(1 << 20):
        pass
    is_intact = source.digest.matches() is not False
    if block.limit or source.readline(2).strip():
        raise ValueError("a record that is not as long as it says")
    if not http:
        return WarcRecord(fields, "", {}, payload, whole, is_intact)
    return WarcRecord(fields, http.get_statuscode(), _by_name(http), payload, whole, is_intact)


def _by_name(header: Any) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for name, value in header.headers:
        values.setdefault(name.lower(), []).append(value)
    return {name: "\n".join(each) for name, each in values.items()}
