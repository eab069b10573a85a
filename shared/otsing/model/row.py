"""What every row of the table has."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple


class Position(NamedTuple):
    """Where an item is listed: a lane, and its place there. Places sort as UTF-8 bytes."""

    lane: str
    place: str


class Row:
    """The base of the frozen dataclasses that live in the table, each under `kind:id`.

    A field that has its default is not stored, so adding one needs no migration, and changing
    a default does.
    """

    kind: ClassVar[str]

    def position(self) -> Position | None:
        """Where the row is listed, if anywhere. A place must be unique in its lane."""
        return None

    def tallies(self) -> Mapping[str, int]:
        """What the row adds to the table's totals for as long as it is like this."""
        return {}


def time_place(time: float) -> str:
    """A time as text that sorts in order."""
    return f"{int(time * 1_000_000):014x}"
