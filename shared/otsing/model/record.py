"""A thing that is searched for and has no page of its own, such as a room or a person."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from typing import ClassVar

from otsing.model import urls
from otsing.model.document import PUBLIC
from otsing.model.row import IndexKey, Row

# The index knows a document by its URL, and records may share a link. So a record's URL there is
# its link and then its id, behind the mark that browsers cut from a fragment.
_MARK = ":~:"
_RECORD_URL = re.compile(rf".*#.*{_MARK}[0-9a-f]{{32}}")


@dataclass(frozen=True)
class Record(Row):
    kind = "record"
    PARTITION: ClassVar[str] = "records"  # also the name of their total

    name: str  # the id that its file gives it
    link: str  # a kept URL, perhaps with a fragment
    title: str
    text: str = ""
    fields: tuple[tuple[str, tuple[str, ...]], ...] = ()  # as written, since a type may change
    audience: str = PUBLIC

    @property
    def id(self) -> str:
        return record_id(self.name)

    @property
    def url(self) -> str:
        return f"{self.link}{'' if '#' in self.link else '#'}{_MARK}{self.id}"

    @property
    def page_url(self) -> str:
        return self.link.partition("#")[0]

    def index_key(self) -> IndexKey:
        return IndexKey(self.PARTITION, self.id)

    def counters(self) -> Mapping[str, int]:
        return {self.PARTITION: 1}


def record_id(name: str) -> str:
    """Like a page's id, and never equal to one."""
    return sha256(f"record {name}".encode()).hexdigest()[:32]


def is_record(url: str) -> bool:
    return _MARK in url and bool(_RECORD_URL.fullmatch(url))


def link_of(url: str) -> str:
    """Where a result with this URL in the index leads."""
    return url.rpartition(_MARK)[0].removesuffix("#") if is_record(url) else url


def document_id(url: str) -> str:
    """Of the page or record with this URL in the index."""
    return url.rpartition(_MARK)[2] if is_record(url) else urls.page_id(url)
