"""Reads the current state of pages, in batches that keep memory small whatever their sizes."""

import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from otsing.model.document import ParsedDocument
from otsing.model.page import Page
from otsing.parse.registry import parse
from otsing.storage.pages import DamagedCopy, PageStore

_MAX_PAGES = 100
_MAX_BYTES = 4_000_000


@dataclass(frozen=True)
class Copy:
    page: Page
    parsed: ParsedDocument

    @cached_property
    def digest(self) -> str:
        return self.page.digest()


@dataclass
class Batch:
    # Taken before anything is read, so that of two writers the one that looked later wins.
    read_at: float = field(default_factory=time.time)
    copies: dict[str, Copy | None] = field(default_factory=dict)  # by id; None if there is none


def read(store: PageStore, ids: Collection[str], robot_name: str) -> Iterator[Batch]:
    batch, size = Batch(), 0
    for id in ids:
        batch.copies[id] = None
        with suppress(DamagedCopy):  # it counts as missing, and so is fetched again
            if page := store.get(id):
                batch.copies[id] = Copy(page, parse(page).for_robot(robot_name))
                size += len(page.body)
        if size >= _MAX_BYTES or len(batch.copies) >= _MAX_PAGES:
            yield batch
            batch, size = Batch(), 0
    if batch.copies:
        yield batch
