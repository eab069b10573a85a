"""The row that says that a new index is being filled."""

from dataclasses import dataclass

from otsing.model.row import Row

REBUILDING_ID = "main"


@dataclass(frozen=True)
class Rebuilding(Row):
    kind = "rebuilding"

    index: str
    parts: tuple[str, ...]  # the prefixes of the page ids that are still to be written
    from_nothing: bool = False  # the old index was lost, so searches find too little meanwhile
