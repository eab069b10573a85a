"""An IndexNow request (https://www.indexnow.org/documentation), checked without any look-up."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from otsing.model import urls

MAX_URLS = 10_000
MAX_BODY_BYTES = 4_000_000

_KEY = re.compile(r"[A-Za-z0-9-]{8,128}")


class BadAnnouncement(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Key:
    text: str
    location: str  # the kept URL of its file

    @property
    def id(self) -> str:
        """The same by http and by https."""
        place = self.location.partition("://")[2]
        return hashlib.sha256(f"{self.text} {place}".encode()).hexdigest()[:32]

    def covers(self, url: str) -> bool:
        """A key file vouches for its own folder."""
        folder = self.location.partition("://")[2].partition("?")[0].rpartition("/")[0]
        return url.partition("://")[2].startswith(f"{folder}/")

    def is_in(self, file: bytes) -> bool:
        return file.decode("utf-8-sig", errors="replace").strip() == self.text


class _Body(BaseModel):
    model_config = ConfigDict(defer_build=True)

    host: str
    key: str
    key_location: str | None = Field(default=None, alias="keyLocation")
    url_list: list[str] = Field(alias="urlList", min_length=1, max_length=MAX_URLS)


@dataclass(frozen=True)
class Announcement:
    key: Key
    urls: tuple[str, ...]

    @property
    def host(self) -> str:
        return urls.host(self.key.location)

    @classmethod
    def of_query(cls, query: Mapping[str, str]) -> Self:
        if not (query.get("url") and query.get("key")):
            raise BadAnnouncement(HTTPStatus.BAD_REQUEST, "Give the parameters url and key.")
        return cls._of([query["url"]], query["key"], query.get("keyLocation"))

    @classmethod
    def of_json(cls, data: bytes) -> Self:
        if len(data) > MAX_BODY_BYTES:
            raise BadAnnouncement(
                HTTPStatus.BAD_REQUEST, f"The body is over {MAX_BODY_BYTES:,} bytes."
            )
        try:
            body = _Body.model_validate_json(data.removeprefix(b"\xef\xbb\xbf"))
        except ValidationError:
            raise BadAnnouncement(
                HTTPStatus.BAD_REQUEST,
                f"Send JSON with host, key and a urlList of 1 to {MAX_URLS:,} URLs.",
            ) from None
        announcement = cls._of(body.url_list, body.key, body.key_location)
        named = urls.normalise(body.host if "://" in body.host else f"http://{body.host.strip()}")
        if not named or urls.host_name(urls.host(named)) != urls.host_name(announcement.host):
            raise BadAnnouncement(HTTPStatus.UNPROCESSABLE_ENTITY, "The URLs are not on that host.")
        return announcement

    @classmethod
    def _of(cls, written: list[str], text: str, location: str | None) -> Self:
        kept = tuple(dict.fromkeys(map(_kept, written)))
        if not _KEY.fullmatch(text):
            raise BadAnnouncement(
                HTTPStatus.UNPROCESSABLE_ENTITY, "A key has 8 to 128 letters, digits and dashes."
            )
        key = Key(text, _kept(location or f"{urls.origin(kept[0])}/{text}.txt"))
        if not all(map(key.covers, kept)):
            raise BadAnnouncement(
                HTTPStatus.UNPROCESSABLE_ENTITY,
                "Every URL must be on the key file's host, and in its folder or below.",
            )
        return cls(key, kept)


def _kept(written: str) -> str:
    if not (url := urls.normalise(written.strip())):
        raise BadAnnouncement(
            HTTPStatus.BAD_REQUEST,
            f"Each URL must begin with http or https, and have at most {urls.MAX_LENGTH:,} bytes.",
        )
    return url
