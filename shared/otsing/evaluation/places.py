"""Where a query's right page stands in the list that a visitor gets, and how that has changed."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from otsing.frontier import redirects
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.model.gate import twin_key, twins
from otsing.model.url_record import UrlRecord
from otsing.storage import text_files
from otsing.storage.rows import Rows

LISTED = 20  # results on a visitor's first page
MRR_DEPTH = 10

_ENDINGS = ("", "/", ".html", "/index.html")  # of one and the same page
_ENDING = re.compile(r"(/index\.html|\.html|/)$")
_MAX_RUN_BYTES = 500_000_000

Place = int | None  # from 1; None is not on the first page
Lists = Mapping[str, Sequence[str]]  # the URLs that each query gave


class Move(NamedTuple):
    query: str
    before: Place
    now: Place

    @property
    def is_fall(self) -> bool:
        return reciprocal(self.now) < reciprocal(self.before)

    def __str__(self) -> str:
        before, now = (str(x or f"below {LISTED}") for x in (self.before, self.now))
        return f"“{self.query}” from {before} to {now}"


class _SavedRun(BaseModel):
    """The lists and not the places, so that it can be judged again when the right pages change."""

    format: Literal[1]
    lists: dict[str, list[str]]


def page_key(url: str) -> str:
    """What all addresses of one page share. That of a bare path has no site in it."""
    is_path = url.startswith("/")
    key = twin_key(urls.normalise(url, "http://site/") or url)
    path, mark, query = (key.removeprefix("site") if is_path else key).partition("?")
    return _ENDING.sub("", path) + mark + query


def place(listed: Sequence[str], right: Iterable[str]) -> Place:
    keys = set(map(page_key, right))
    for number, url in enumerate(listed, 1):
        if keys & {page_key(url), page_key(url.removeprefix(urls.origin(url)))}:
            return number
    return None


def reciprocal(place: Place) -> float:
    return 1 / place if place else 0


def mrr(places: Collection[Place]) -> float:
    return sum(reciprocal(x) for x in places if x and x <= MRR_DEPTH) / max(len(places), 1)


def stored_pages(rows: Rows, named: Collection[str]) -> dict[str, str]:
    """The stored page that each URL stands for, under another spelling or past its redirects."""
    spellings = {url: _spellings(url) for url in named if not url.startswith("/")}
    every = {spelling for each in spellings.values() for spelling in each}
    ends = redirects.destinations(rows, every)
    records = rows.get_many(UrlRecord, set(map(urls.page_id, {*every, *ends.values()})))
    stored = {record.url for record in records.values() if record.stored}
    found = {}
    for url, each in spellings.items():
        if page := next((x for x in (*each, *map(ends.get, each)) if x in stored), None):
            found[url] = page
    return found


def saved_run(lists: Lists) -> bytes:
    return json.dumps({"format": 1, "lists": lists}, indent=1, ensure_ascii=False).encode()


def read_run(path: Path) -> Lists:
    try:
        return _SavedRun.model_validate_json(text_files.read_text(path, _MAX_RUN_BYTES)).lists
    except ValidationError:
        raise OtsingError(f"{path} is not a run that `otsing eval --save` has written.") from None


def _spellings(url: str) -> list[str]:
    """The URL itself comes first."""
    path, mark, query = page_key(url).partition("?")
    others = (twin for x in _ENDINGS for twin in twins(f"http://{path}{x}{mark}{query}"))
    return [url, *others]
