"""One entry of the catalogue, kept under its page's id."""

from dataclasses import dataclass

from otsing import urls
from otsing.rows import Row
from otsing.stores import Position

LANE = "catalogue"


@dataclass(frozen=True)
class Entry(Row):
    kind = "entry"

    url: str
    title: str = ""
    description: str = ""
    category: str = ""  # a path, such as Ehitus/Katused

    def position(self) -> Position:
        return Position(LANE, urls.page_id(self.url))
