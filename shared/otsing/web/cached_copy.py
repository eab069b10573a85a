"""The page that shows a cached copy."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from urllib.parse import parse_qsl

from pydantic import BaseModel, PositiveInt

from otsing.analysis.query import QueryAnalyzer, shipped_analyzer
from otsing.model.errors import IndexDown
from otsing.search import highlighting
from otsing.web import visitor
from otsing.web.copy_parts import copy_of
from otsing.web.rendering import render
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse

# Defence in depth: should anything get past the sanitiser, it cannot run, submit or load.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; font-src 'self' data:;"
        " form-action 'none'; base-uri 'none'; frame-ancestors 'self';"
        " sandbox allow-same-origin allow-downloads allow-popups allow-popups-to-escape-sandbox"
    ),
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
    "X-Robots-Tag": "noindex, nofollow",
}


class _CacheParameters(BaseModel):
    url: str
    q: str = ""
    page: PositiveInt | None = None  # the part, of a long copy
    back: str = ""  # the query string of the page of results that led here


def show(request: HttpRequest) -> HttpResponse:
    parameters = request.read(_CacheParameters)
    return visitor.from_copy(request, parameters.url, partial(_page, request, parameters))


def _page(
    request: HttpRequest, parameters: _CacheParameters, stored: visitor.StoredCopy
) -> HttpResponse:
    page, source = stored
    find = None
    if query := parameters.q:
        find = partial(highlighting.find, query, analyzer=_analyzer(request))
    copy = copy_of(source, find, parameters.page, page.url, lambda n: request.link_here(page=n))
    results = dict(parse_qsl(parameters.back)) or {"q": parameters.q}
    response = render(
        request,
        "copy.html",
        copy=copy,
        filetype=source.filetype,
        url=page.url,
        saved=datetime.fromtimestamp(page.fetched_at, UTC),
        cut=page.cut,
        results=request.link(**results) if results.get("q") else None,
    )
    response.headers.update(_HEADERS)
    return response


def _analyzer(request: HttpRequest) -> QueryAnalyzer:
    """The one that the last search used, so that a copy seldom waits for the index."""
    with suppress(IndexDown):
        return request.index.analyzer(max_age=math.inf)
    return shipped_analyzer()
