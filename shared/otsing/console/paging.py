"""One page of a long list, by the request's `page` parameter."""

from collections.abc import Iterable
from itertools import islice
from typing import Generic, NamedTuple, TypeVar
from urllib.parse import urlencode

from flask import request

from otsing.console.context import PAGE_SIZE
from otsing.model.chunking import chunks

T = TypeVar("T")

_MAX_PAGE = 100_000


class ListPage(NamedTuple, Generic[T]):
    rows: list[T]
    previous: str | None  # links
    next: str | None


def page_of(every: Iterable[T]) -> ListPage[T]:
    """A page past the end gives the last one, since a list may shrink while it is being read."""
    wanted = min(max(request.args.get("page", 1, type=int), 1), _MAX_PAGE)
    rest = iter(every)
    pages = enumerate(islice(chunks(rest, PAGE_SIZE), wanted), 1)
    number, rows = max(pages, default=(1, []))
    return ListPage(
        rows,
        link_with(page=number - 1) if number > 1 else None,
        link_with(page=number + 1) if list(islice(rest, 1)) else None,
    )


def link_with(**changed: object) -> str:
    """The address of this page, with some parameters changed."""
    return f"{request.path}?{urlencode(request.args.to_dict() | changed)}"
