"""What a record says about a URL: a page, a move, a loss, no change, or nothing of use."""

import io
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from ipaddress import ip_address

from pydantic import TypeAdapter, ValidationError
from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError
from warcio.bufferedreaders import ChunkedDataReader  # type: ignore[import-untyped]

from otsing.frontier.freshness import GONE_STATUSES
from otsing.model import media, setting_types, urls
from otsing.model.page import AUDIENCE_SEPARATOR, KEPT_HEADERS, MAX_BYTES, Page
from otsing.model.settings import PUBLIC
from otsing.warc.intake import AUDIENCE_FIELD, BLOCKS_URI, Absence
from otsing.warc.records import Digest, WarcRecord

_REDIRECTS = ("301", "302", "303", "307", "308")
_AUDIENCE: TypeAdapter[str] = TypeAdapter(setting_types.Audience)


class Skip(StrEnum):
    """Why a response gave nothing."""

    ERROR = "errors and partial answers"
    NOT_TEXT = "not HTML, text or PDF"
    UNDECODABLE = "bodies that cannot be unpacked"
    MALFORMED = "without a usable URL or date"
    ALTERED = "damaged, since their digests do not match"
    NO_ORIGINAL = "revisits of a copy that is not stored"
    REFUSED = "blocked, out of scope or no newer than the stored copy"


@dataclass(frozen=True)
class Revisit:
    """The URL gave the same body as an earlier record, which alone holds it."""

    page: Page  # without its body
    original_url: str
    original_at: float | None
    digest: str

    def repeats(self, stored: Page) -> bool:
        """A body that came packed has another digest when stored, so its date may vouch too."""
        if self.original_at is not None and abs(self.original_at - stored.fetched_at) < 1:
            return True
        digest = Digest(self.digest)
        digest.update(stored.body)
        return bool(digest.matches())


@dataclass(frozen=True)
class BlockList:
    targets: list[str]  # as `storage.blocks.targets` gives them


def interpret(record: WarcRecord) -> Page | Absence | Revisit | BlockList | Skip | None:
    """None for a record that is about no page: a request, metadata, DNS, robots.txt."""
    kind, target = record.fields.get("warc-type"), record.fields.get("warc-target-uri", "")
    if (kind, target) == ("metadata", BLOCKS_URI):
        lines = record.payload.decode(errors="replace").split()
        return BlockList([x for x in lines if urls.normalise(x if "/" in x else f"http://{x}/")])
    if kind not in ("response", "resource", "revisit") or not target.lower().startswith("http"):
        return None
    if not record.is_intact and kind != "revisit":  # whose digest may be of the body left out
        return Skip.ALTERED
    url, at = urls.normalise(target), _time(record.fields.get("warc-date", ""))
    audience = _audience(record.fields.get(AUDIENCE_FIELD.lower(), PUBLIC))
    if url is None or at is None or audience is None:
        return Skip.MALFORMED
    if url == f"{urls.origin(url)}/robots.txt":
        return None
    if record.status != "200" and not media.is_worth_fetching(url):
        return Skip.NOT_TEXT
    if record.status in map(str, GONE_STATUSES):
        return Absence(url, at, int(record.status), None, audience)
    if record.status in _REDIRECTS:
        location = urls.normalise(record.headers.get("location", ""), url)
        moved = Absence(url, at, int(record.status), location, audience)
        return moved if location != url else Skip.ERROR
    if kind == "response" and record.status not in ("200", "203"):
        return Skip.ERROR
    return _with_body(record, url, at, audience)


def _with_body(record: WarcRecord, url: str, at: float, audience: str) -> Page | Revisit | Skip:
    fields = record.fields
    headers = {name: value for name, value in record.headers.items() if name in KEPT_HEADERS}
    address = _address(fields.get("warc-ip-address", ""))
    if fields["warc-type"] == "resource" and "content-type" in fields:
        headers = {"content-type": fields["content-type"]}
    page = Page(url, b"", headers, at, address, audience=audience)
    body = b"" if fields["warc-type"] == "revisit" else _unpacked(record)
    is_file = body and media.has_signature(body[: media.SIGNATURE_BYTES])
    if not (is_file or media.is_wanted(headers.get("content-type"), url)):
        return Skip.NOT_TEXT
    if fields["warc-type"] == "revisit":
        return Revisit(
            page,
            urls.normalise(fields.get("warc-refers-to-target-uri", "").strip("<>")) or url,
            _time(fields.get("warc-refers-to-date", "")),
            fields.get("warc-payload-digest", ""),
        )
    if body is None:
        return Skip.UNDECODABLE
    in_part = "warc-truncated" in fields or "warc-segment-number" in fields or not record.whole
    return replace(page, body=body[:MAX_BYTES], cut=in_part or len(body) > MAX_BYTES)


def _unpacked(record: WarcRecord) -> bytes | None:
    """Some tools unpack a body and leave the headers that say it is packed."""
    body = record.payload
    if "chunked" in record.headers.get("transfer-encoding", "").lower():
        body = ChunkedDataReader(io.BytesIO(body)).read()
    packing = record.headers.get("content-encoding", "").replace("\n", ",")
    response = HTTPResponse(io.BytesIO(body), {"content-encoding": packing}, preload_content=False)
    try:
        return response.read(MAX_BYTES + 1)
    except DecodeError:
        return body if body.lstrip().startswith((b"<", b"%PDF")) else None


def _audience(text: str) -> str | None:
    try:
        names = set(map(_AUDIENCE.validate_python, text.split(AUDIENCE_SEPARATOR)))
    except ValidationError:
        return None
    return AUDIENCE_SEPARATOR.join(sorted(names))


def _time(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _address(text: str) -> str:
    try:
        return str(ip_address(text))
    except ValueError:
        return ""
