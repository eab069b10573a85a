"""The page that shows a cached copy."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from urllib.parse import parse_qsl

from pydantic import BaseModel, Field, PositiveInt

from otsing.analysis.query import QueryAnalyzer, shipped_analyzer
from otsing.model import media, urls
from otsing.model.document import ParsedDocument, Truncation
from otsing.model.errors import IndexDown
from otsing.model.page import Page
from otsing.parse.body import Body
from otsing.search import highlighting
from otsing.storage.pages import DamagedPage, PageStore
from otsing.web import errors, sanitising, stored_copy
from otsing.web.copy_parts import Sought, Source, copy_of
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
_CUTS = set(Truncation) - {Truncation.LINKS}


class _CacheParameters(BaseModel):
    url: str
    q: str = ""
    at: str = Field(default="", max_length=1000)  # words of the snippet, where it should open
    page: PositiveInt | None = None  # the part, of a long copy
    back: str = ""  # the query string of the page of results that led here


def show(request: HttpRequest) -> HttpResponse:
    parameters = request.read(_CacheParameters)
    return stored_copy.made(request, parameters.url, partial(_page, request, parameters))


def _page(
    request: HttpRequest, parameters: _CacheParameters, document: ParsedDocument
) -> HttpResponse:
    source, sought = _source(request, document), None
    if parameters.q:
        find = highlighting.finder(parameters.q, request.settings, _analyzer(request))
        sought = Sought(parameters.q, find, parameters.at)
    copy = copy_of(source, sought, parameters.page, lambda n: request.link_here(page=n))
    results = dict(parse_qsl(parameters.back)) or {"q": parameters.q}
    response = render(
        request,
        "copy.html",
        copy=copy,
        kind=source.kind,
        url=document.url,
        saved=datetime.fromtimestamp(document.fetched_at, UTC),
        cut=not _CUTS.isdisjoint(document.truncations),
        results=request.link(**results) if results.get("q") else None,
    )
    response.headers.update(_HEADERS)
    return response


def _source(request: HttpRequest, document: ParsedDocument) -> Source:
    """A file is never read again: that can take seconds, and the document has all of its text."""
    content, url = document.content, document.url
    page = _page_of(request, document) if content.filetype in ("html", "txt") else None
    if page and content.filetype == "html":
        return Source("html", url, *sanitising.clean(page))
    if page:
        return Source.of_text("typed", url, Body(page).text)
    text = "\n".join(filter(None, (content.main_text, content.other_text)))
    gap = "\n" if content.filetype in media.SPREADSHEETS else "\n\n"
    return Source.of_text("prose", url, text.replace("\n", gap))


def _page_of(request: HttpRequest, document: ParsedDocument) -> Page | None:
    """None if it is damaged, or has changed and nothing is known yet of what it now allows."""
    try:
        page = PageStore(request.bucket).get(urls.page_id(document.url))
    except DamagedPage:
        return None
    if not page or not stored_copy.admits(request, page):
        raise errors.no_copy()
    return page if document.is_of(page) else None


def _analyzer(request: HttpRequest) -> QueryAnalyzer:
    """The one that the last search used, so that a copy seldom waits for the index."""
    with suppress(IndexDown):
        return (request.site.last or request.searchable).snapshot.view(request.audiences).analyzer()
    return shipped_analyzer()
