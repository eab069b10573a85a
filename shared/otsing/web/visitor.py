"""Every route's ways to the index and the stored pages, as this visitor may see them."""

from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import TYPE_CHECKING, NamedTuple

from otsing.catalogue import browse
from otsing.model import urls
from otsing.model.page import Page
from otsing.search import searcher, suggestions
from otsing.search.answer import Answer
from otsing.search.request import Request
from otsing.storage.blocks import blocked
from otsing.storage.pages import DamagedPage
from otsing.web import languages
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


def finds_anything(request: HttpRequest, asked: Sequence[Request]) -> list[bool]:
    if not asked:
        return []
    return searcher.finds_anything(request.index, asked, request.settings)


def category(request: HttpRequest, path: str, page: int, size: int) -> browse.Category | None:
    language = languages.preferred(request) or next(iter(request.settings.site.languages), None)
    return browse.category(request.index, path, page, size, language=language)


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
