"""Keeps the pages that are private or blocked from every user but an admin."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from otsing.admin import pages, privacy
from otsing.admin.pages import KnownPage
from otsing.admin.reports import BrokenLink, Inlinks
from otsing.admin.roles import Role
from otsing.console import access
from otsing.console.context import PAGE_SIZE, installation
from otsing.model.chunking import chunks
from otsing.model.errors import OtsingError

T = TypeVar("T")

_AT_ONCE = 1000


def look_up(address: str) -> KnownPage:
    page = pages.look_up(installation(), address)
    if _hidden([page.url]):
        raise OtsingError(f"{page.url} is behind a login or blocked; only an admin can look at it.")
    return page


def rows(every: Iterable[T], url: Callable[[T], str]) -> Iterator[T]:
    for batch in chunks(every, _AT_ONCE):
        hidden = _hidden(map(url, batch))
        yield from (row for row in batch if url(row) not in hidden)


def inlinks(found: Inlinks) -> Inlinks:
    shown = tuple(rows(found.first, lambda link: link.url))
    return replace(found, pages=found.pages - len(found.first) + len(shown), first=shown)


def broken_links(found: Iterable[BrokenLink]) -> Iterator[BrokenLink]:
    """A URL that only hidden pages link to goes with them."""
    for batch in chunks(found, PAGE_SIZE):  # so that a screen checks little more than it shows
        hidden = _hidden(source.url for link in batch for source in link.linked_from)
        for link in batch:
            if shown := tuple(x for x in link.linked_from if x.url not in hidden):
                left_out = len(link.linked_from) - len(shown)
                yield replace(link, pages=link.pages - left_out, linked_from=shown)


def _hidden(addresses: Iterable[str]) -> set[str]:
    if access.has(Role.ADMIN):
        return set()
    asked = set(addresses)
    return asked - privacy.public_among(installation(), asked)
