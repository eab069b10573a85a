"""The link log: what each page linked to when it was last seen, as Parquet in the bucket.

A record is one head row, which says what the page is, and one row for each of its links.
"""

import hashlib
import io
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from otsing.model import urls
from otsing.model.document import PUBLIC, Content, Link
from otsing.model.errors import NewerFormat
from otsing.storage import Bucket

FORMAT = 1
PREFIX = "links/log/"
MAX_ANCHOR_CHARACTERS = 200
COLUMNS = {
    "batch": "varchar",  # the name of the object that holds the row
    "source": "bigint",  # pages and sites are also kept as numbers, which join faster
    "source_site": "bigint",
    "source_url": "varchar",
    "version": "varchar",  # on a head row only; the greatest is the page's latest record
    "kind": "varchar",  # a head row: page, redirect or gone; a link: follow or nofollow
    "target": "bigint",
    "target_site": "bigint",
    "target_url": "varchar",
    "anchor": "varchar",
}
_TYPES = {"bigint": DataType.int64(), "varchar": DataType.string()}


@dataclass(frozen=True)
class PageLinks:
    url: str
    links: tuple[Link, ...] = ()
    redirect: str | None = None
    gone: bool = False
    content: Content | None = None  # of a page that is kept
    audience: str = PUBLIC


def record(bucket: Bucket, pages: Sequence[PageLinks], now: float) -> None:
    """Log these pages as they were at `now`. Of two entries for one page, the later counts."""
    if not pages:
        return
    batch = f"{FORMAT}-{uuid.uuid4().hex}.parquet"
    latest = {page.url: page for page in pages}.values()
    rows = [row for page in latest for row in _rows(page, batch, now)]
    columns = zip(zip(*rows, strict=True), COLUMNS.values(), strict=True)
    arrays = [Array(values, _TYPES[kind]) for values, kind in columns]
    table = Table.from_arrays(arrays, names=list(COLUMNS))
    data = io.BytesIO()
    write_parquet(table, data, compression="zstd(1)", skip_arrow_metadata=True)
    bucket.put(PREFIX + batch, data.getvalue())


def check_format(batch: str) -> None:
    if (found := batch.partition("-")[0]) != str(FORMAT):
        raise NewerFormat("The link log", found)


def _rows(page: PageLinks, batch: str, now: float) -> list[tuple[object, ...]]:
    kind = "redirect" if page.redirect else "gone" if page.gone else "page"
    links = dict.fromkeys(
        ("follow" if link.follow else "nofollow", link.url, _anchor_text(link.text))
        for link in (page.links if kind == "page" else ())
    )
    # The digest settles a tie in time the same way, whichever record comes first.
    digest = hashlib.sha256(repr((kind, page.redirect, *links)).encode()).hexdigest()[:8]
    version = f"{round(now * 1e6):017d}-{digest}"
    source = (batch, *_named(page.url))
    leads_to = _named(page.redirect) if page.redirect else (None, None, None)
    return [
        (*source, version, kind, *leads_to, None),
        *((*source, None, how, *_named(url), text) for how, url, text in links),
    ]


def _anchor_text(text: str) -> str:
    return " ".join(text.split())[:MAX_ANCHOR_CHARACTERS]


@lru_cache(maxsize=8192)  # a site's menus name the same pages over and over
def _named(url: str) -> tuple[int, int, str]:
    return _number(url), _number(urls.site(urls.host(url))), url


def _number(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)
