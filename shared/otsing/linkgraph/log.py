"""The link log: each page's links and text blocks when it was last seen, as Parquet in the bucket.

A record is one head row, which says what the page is, and one row for each link and each block.
"""

import hashlib
import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from otsing.linkgraph import parquet
from otsing.linkgraph.hashing import number
from otsing.linkgraph.site import blocks, facts, marks
from otsing.model import urls
from otsing.model.document import PUBLIC, Content, Link
from otsing.storage import Bucket

FORMAT = 2
PREFIX = "links/log/"
MAX_ANCHOR_CHARACTERS = 200
COLUMNS = {
    "batch": "varchar",  # the name of the object that holds the row
    "source": "bigint",  # pages and sites are also kept as numbers, which join faster
    "source_site": "bigint",
    "source_url": "varchar",  # not on a block's row, nor is `target_url`
    "version": "varchar",  # on a head row only; the greatest is the page's latest record
    # A head row: page, redirect or gone. A link: follow or nofollow. Or block, or description.
    "kind": "varchar",
    "target": "bigint",
    "target_site": "bigint",
    "target_url": "varchar",
    "anchor": "varchar",
    "in_menu": "boolean",
    "audience": "varchar",
    "scope": "bigint",  # the site and the audience
    "name": "bigint",  # the title and heading without years and versions
    # On a head row.
    "site_key": "bigint",  # as `scope`, but the same for hosts that differ by a year or a version
    "is_file": "boolean",
    "is_dated": "boolean",
    "facts": "varchar",  # `site.facts.Facts`, in JSON
    # As in `site.blocks.Block`.
    "block": "bigint",
    "size": "bigint",
    "in_main": "boolean",
    "is_link": "boolean",
    "opening": "bigint",
}


@dataclass(frozen=True)
class PageLinks:
    url: str
    links: tuple[Link, ...] = ()
    redirect: str | None = None
    gone: bool = False
    content: Content | None = None  # of a page that is kept; without it, only its links count
    audience: str = PUBLIC


def record(bucket: Bucket, pages: Sequence[PageLinks], now: float) -> None:
    """Log these pages as they were at `now`. Of two entries for one page, the later counts."""
    if not pages:
        return
    batch = f"{FORMAT}-{uuid.uuid4().hex}.parquet"
    latest = {page.url: page for page in pages}.values()
    parts = (part for page in latest for part in _record(page, batch, now))
    bucket.put(PREFIX + batch, parquet.encode(parts, COLUMNS))


def format_of(key: str) -> int:
    return int(key.removeprefix(PREFIX).partition("-")[0])


def _record(page: PageLinks, batch: str, now: float) -> Iterator[parquet.Columns]:
    kind = "redirect" if page.redirect else "gone" if page.gone else "page"
    source, site, url = _named(page.url)
    shared: dict[str, Any] = {"batch": batch, "source": source}
    head: dict[str, Any] = {"kind": kind}
    if page.redirect:
        head["target"], head["target_site"], head["target_url"] = _named(page.redirect)
    elif not page.gone:
        shared |= {"audience": page.audience, "scope": number(site, page.audience)}
        head["site_key"] = number(marks.site_without(url), page.audience)
    if kind == "page" and (content := page.content):
        known = facts.of_page(url, content)
        shared["name"] = number(marks.subject(known.title), marks.subject(known.heading))
        head |= {
            "is_file": known.is_file,
            "is_dated": bool(known.dated),
            "facts": json.dumps(known),
        }
        yield _beside(_blocks(blocks.of_page(url, content, page.links, known.heading)), shared)
        if content.description:
            description: parquet.Columns = {
                "kind": ["description"],
                "opening": [blocks.opening(content.description)],
            }
            yield _beside(description, shared)
    links = _links(page.links if kind == "page" else ())
    # The digest settles a tie in time the same way, whichever record comes first.
    digest = hashlib.sha256(repr((head, page.audience, links)).encode()).hexdigest()[:8]
    shared |= {"source_site": site, "source_url": url}
    yield _beside({"version": [f"{round(now * 1e6):017d}-{digest}"]}, head | shared)
    yield _beside(links, shared)


def _links(links: Sequence[Link]) -> parquet.Columns:
    in_menu: dict[tuple[str, str, str], bool] = {}
    for link in links:
        key = ("follow" if link.follow else "nofollow", link.url, _anchor_text(link.text))
        in_menu[key] = link.in_menu or in_menu.get(key, False)
    rows = [(kind, *_named(url), text, marked) for (kind, url, text), marked in in_menu.items()]
    names = ("kind", "target", "target_site", "target_url", "anchor", "in_menu")
    return dict(zip(names, zip(*rows, strict=True), strict=False))


def _blocks(found: Sequence[blocks.Block]) -> parquet.Columns:
    rows = [
        ("block", x.hash, x.size, x.in_main, x.is_link, x.target and _named(x.target)[0], x.opening)
        for x in found
    ]
    names = ("kind", "block", "size", "in_main", "is_link", "target", "opening")
    return dict(zip(names, zip(*rows, strict=True), strict=False))


def _beside(columns: parquet.Columns, values: dict[str, Any]) -> parquet.Columns:
    """The columns, and further ones that have the same value in every row."""
    rows = max(map(len, columns.values()), default=0)
    return {**columns, **{name: [value] * rows for name, value in values.items()}}


def _anchor_text(text: str) -> str:
    return " ".join(text.split())[:MAX_ANCHOR_CHARACTERS]


@lru_cache(maxsize=8192)  # a site's menus name the same pages over and over
def _named(url: str) -> tuple[int, int, str]:
    return number(url), number(urls.site(urls.host(url))), url
