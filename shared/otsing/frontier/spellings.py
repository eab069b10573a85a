"""Which stored page a person means by a URL, which may be spelt otherwise or have moved."""

import re
from collections.abc import Collection

from otsing.frontier import redirects
from otsing.model import urls
from otsing.model.gate import twin_key, twins
from otsing.model.url_record import UrlRecord
from otsing.storage.rows import Rows

_ENDINGS = ("", "/", ".html", "/index.html")  # of one and the same page
_ENDING = re.compile(r"(/index\.html|\.html|/)$")


def page_key(url: str) -> str:
    """What all spellings of a kept URL share."""
    path, mark, query = twin_key(url).partition("?")
    site, slash, path = path.partition("/")
    return site + _ENDING.sub("", slash + path) + mark + query


def stored_pages(rows: Rows, named: Collection[str]) -> dict[str, str]:
    """For those of these kept URLs that stand for a stored page, that page's URL."""
    found = _first_stored(rows, {url: [url] for url in named})
    return found | _first_stored(rows, {url: _spellings(url) for url in named if url not in found})


def _first_stored(rows: Rows, spellings: dict[str, list[str]]) -> dict[str, str]:
    every = {spelling for each in spellings.values() for spelling in each}
    ends = redirects.destinations(rows, every)
    records = rows.get_many(UrlRecord, set(map(urls.page_id, {*every, *ends.values()})))
    stored = {record.url for record in records.values() if record.stored}
    return {
        url: page
        for url, each in spellings.items()
        if (page := next((x for x in (*each, *map(ends.get, each)) if x in stored), None))
    }


def _spellings(url: str) -> list[str]:
    path, mark, query = page_key(url).partition("?")
    endings = _ENDINGS if "/" in path else ("/", "/index.html")
    return [twin for ending in endings for twin in twins(f"http://{path}{ending}{mark}{query}")]
