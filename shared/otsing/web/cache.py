"""The cached copy of a page."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from http import HTTPStatus

from pydantic import BaseModel, PositiveInt

from otsing.model import urls
from otsing.model.page import Page
from otsing.parse.readable import readable
from otsing.search import highlighting
from otsing.search.limits import BadQuery
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.storage.blocks import blocked
from otsing.storage.pages import DamagedCopy
from otsing.web.cached_copy import copy_of
from otsing.web.problems import Problem
from otsing.web.rendering import render
from otsing.web.responses import Reply
from otsing.web.visit import Visit

# A second wall behind the sanitiser: no script, form, refresh or request, whatever got through.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'none'; base-uri 'none';"
        " frame-ancestors 'self'; sandbox allow-same-origin allow-downloads allow-popups"
        " allow-popups-to-escape-sandbox"
    ),
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
    "X-Robots-Tag": "noindex, nofollow",
}


class _Asked(BaseModel):
    url: str
    q: str = ""
    page: PositiveInt | None = None  # the part, of a long copy


def show(visit: Visit) -> Reply:
    asked = visit.read(_Asked)
    page = _stored(visit, asked.url.strip())
    source = readable(page, visit.settings.robot.name)
    if source.noarchive or not source.text.strip():
        raise _no_copy()
    reply = render(
        visit,
        "copy.html",
        copy=copy_of(source, partial(highlighting.find, asked.q), _words(asked.q), asked.page),
        plain=source.filetype != "html",
        url=page.url,
        saved=datetime.fromtimestamp(page.fetched_at, UTC),
        cut=page.cut,
    )
    reply.headers.update(_HEADERS)
    return reply


def _stored(visit: Visit, address: str) -> Page:
    url = urls.normalise(address) or urls.normalise(f"http://{address}")
    if url and not blocked(visit.rows, [url]):
        with suppress(DamagedCopy):
            if page := visit.pages.get(urls.page_id(url)):
                return page
    raise _no_copy()


def _words(query: str) -> list[str]:
    try:
        return [term.text for term in tree.wanted_terms(parse(query))]
    except BadQuery:  # the copy is still worth showing, unmarked
        return []


def _no_copy() -> Problem:
    """One answer for unknown, blocked and noarchive pages, so that it gives no block away."""
    return Problem(HTTPStatus.NOT_FOUND, "no_copy", "There is no copy of that page to show.")
