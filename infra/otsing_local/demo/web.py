"""The demo's web: each file in sites/ describes one host."""

import tomllib
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from email.utils import format_datetime
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from jinja2 import Template
from pydantic import BaseModel

from otsing_local.demo import docx, pdf

_HERE = Path(__file__).parent
_AS_WRITTEN = {".txt": "text/plain; charset=utf-8", ".xml": "application/xml"}


class _Page(BaseModel, extra="forbid"):
    title: str = ""
    body: str
    robots: str = ""
    modified: date = date(2026, 1, 15)
    published: date | None = None
    also_at: list[str] = []  # paths of duplicates, which name this page as their canonical one
    thing: dict[str, object] = {}  # what the page is about, in schema.org's words
    starts_in_days: int = 0  # so that an event is always still to come

    @property
    def thing_as_json(self) -> dict[str, object]:
        starts = {"startDate": f"{date.today() + timedelta(self.starts_in_days)}T18:00"}
        named = {"@context": "https://schema.org", "name": self.title, **self.thing}
        return named | starts if self.starts_in_days else named


class _Site(BaseModel, extra="forbid"):
    language: str
    encoding: str = "utf-8"
    menu: dict[str, str]
    footer: str = ""
    redirects: dict[str, str] = {}
    pages: dict[str, _Page]


class Response(NamedTuple):
    status: HTTPStatus
    headers: dict[str, str]
    body: bytes = b""


def responses() -> dict[str, Response]:
    """What each URL answers."""
    layout = Template((_HERE / "page.html").read_text("utf-8"), autoescape=True)
    found: dict[str, Response] = {}
    for file in sorted((_HERE / "sites").glob("*.toml")):
        site = _Site.model_validate(tomllib.loads(file.read_text("utf-8")))
        found.update(_of_site(f"http://{file.stem}", site, layout))
    return found


def _of_site(origin: str, site: _Site, layout: Template) -> Iterator[tuple[str, Response]]:
    for path, target in site.redirects.items():
        yield origin + path, Response(HTTPStatus.MOVED_PERMANENTLY, {"Location": target})
    for path, page in site.pages.items():
        ending = PurePosixPath(path).suffix
        if ending == ".pdf":
            kind, body = "application/pdf", pdf.write(page.title, page.body)
        elif ending == ".docx":
            kind, body = docx.MEDIA_TYPE, docx.write(page.title, page.body)
        elif ending in _AS_WRITTEN:
            kind, body = _AS_WRITTEN[ending], page.body.encode()
        else:
            html = layout.render(site=site, page=page, url=origin + path)
            kind, body = "text/html", html.encode(site.encoding)
        modified = format_datetime(datetime.combine(page.modified, time(9), UTC), usegmt=True)
        headers = {"Content-Type": kind, "Last-Modified": modified}
        for each in (path, *page.also_at):
            yield origin + each, Response(HTTPStatus.OK, headers, body)
