"""The ways to a page for every route: a search, and a stored copy, as this visitor may see them."""

from contextlib import suppress
from http import HTTPStatus
from typing import TYPE_CHECKING, NamedTuple

from otsing.model import urls
from otsing.model.page import Page
from otsing.search import searcher, suggestions
from otsing.search.answer import Answer
from otsing.search.request import Request
from otsing.storage.blocks import blocked
from otsing.storage.pages import DamagedPage
from otsing.web.errors import HttpError
from otsing.web.request import HttpRequest

if TYPE_CHECKING:
    from otsing.parse.body import Readable


class StoredCopy(NamedTuple):
    page: Page
    readable: "Readable"


def search(request: HttpRequest, asked: Request) -> Answer:
    answer = searcher.search(request.index, asked, request.settings, request.reranker())
    if request.shows("cache"):
        return answer
    results = [result.model_copy(update={"cached": None}) for result in answer.results]
    return answer.model_copy(update={"results": results})


def suggest(request: HttpRequest, text: str) -> list[str]:
    return suggestions.suggest(request.index, text) if text else []


def stored_copy(request: HttpRequest, address: str) -> StoredCopy:
    """Raises the same 404 whatever the reason, so that it reveals no block or private page."""
    from otsing.parse.registry import readable  # a search needs no parser

    url = urls.normalise(address.strip()) or urls.normalise(f"http://{address.strip()}")
    if url and request.shows("cache") and (page := _visible_page(request, url)):
        source = readable(page, request.settings.robot.name)
        if source.text and not (source.noarchive or source.text.isspace()):
            return StoredCopy(page, source)
    raise HttpError(HTTPStatus.NOT_FOUND, "no_copy", "There is no copy of that page to show.")


def _visible_page(request: HttpRequest, url: str) -> Page | None:
    if not blocked(request.rows, [url]):
        with suppress(DamagedPage):
            return request.pages.get(urls.page_id(url))
    return None
