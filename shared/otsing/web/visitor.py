"""Every route's ways to the index and the stored pages, as this visitor may see them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from otsing.catalogue import browse
from otsing.model import urls
from otsing.model.page import Page
from otsing.model.settings import PUBLIC
from otsing.search import searcher, suggestions
from otsing.search.answer import Answer
from otsing.search.request import Request
from otsing.storage.blocks import blocked
from otsing.storage.pages import DamagedPage
from otsing.web import errors, languages, recording
from otsing.web.request import HttpRequest

if TYPE_CHECKING:
    from otsing.parse.body import Readable

_LARGE_BYTES = 1_000_000
# Reading a page takes up to 25 times its size in memory, and malloc keeps much of that for each
# thread that has done so. So large pages are read on one thread, one at a time.
_LARGE_PAGES = ThreadPoolExecutor(max_workers=1, thread_name_prefix="large-pages")

T = TypeVar("T")


class StoredCopy(NamedTuple):
    page: Page
    readable: "Readable"


def search(request: HttpRequest, asked: Request) -> Answer:
    answer = searcher.search(request.index, asked, request.settings, request.reranker())
    if len(answer.results) < asked.size and request.is_index_lost():
        answer = answer.model_copy(update={"notices": [*answer.notices, errors.REBUILDING]})
    else:  # what is not found during a rebuild says nothing of what the site lacks
        recording.record(request, asked, answer)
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


def from_copy(request: HttpRequest, address: str, make: Callable[[StoredCopy], T]) -> T:
    """What `make` makes of a page's copy.

    Raises the same 404 whatever the reason, so that it reveals no block or private page.
    """
    from otsing.model.url_record import UrlRecord  # a search's cold start does without it

    url = urls.normalise(address.strip()) or urls.normalise(f"http://{address.strip()}")
    audiences = request.audiences | {PUBLIC}
    if not url or not request.shows("cache") or blocked(request.rows, [url]):
        raise errors.no_copy()
    record = request.rows.get(UrlRecord, urls.page_id(url)) or UrlRecord(url)

    def read() -> T:
        page = None if record.copy_withheld else _stored(request, url)
        may_see = page and _audience(page, request) in audiences
        if page and may_see and (source := _readable(page, request, record.visited_as)):
            return make(StoredCopy(page, source))
        raise errors.no_copy()

    return _LARGE_PAGES.submit(read).result() if record.size > _LARGE_BYTES else read()


def _stored(request: HttpRequest, url: str) -> Page | None:
    with suppress(DamagedPage):
        return request.pages.get(urls.page_id(url))
    return None


def _audience(page: Page, request: HttpRequest) -> str:
    """A login that has just been added holds at once, before its stored pages are relabelled."""
    login = request.settings.login_for(page.url)
    return login.audience if login and page.audience == PUBLIC else page.audience


def _readable(page: Page, request: HttpRequest, visited_as: str) -> "Readable | None":
    """What the page asked of the robot under its former name holds until the next visit."""
    from otsing.parse import directives, registry  # a search needs no parser

    source = registry.readable(page, request.settings.robot.name)
    asked_before = directives.of_page(page, source.metas).addressed_to(visited_as)
    has_expired = source.unavailable_after and source.unavailable_after <= datetime.now(UTC)
    is_withheld = source.noarchive or "noarchive" in asked_before or has_expired
    return None if is_withheld or not source.text or source.text.isspace() else source
