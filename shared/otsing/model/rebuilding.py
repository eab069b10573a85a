"""The row that says that a new index is being filled."""

from dataclasses import dataclass

from otsing.model.row import Row

REBUILDING_ID = "main"


@dataclass(frozen=True)
class Rebuilding(Row):
    kind = "rebuilding"

    index: str
    parts: tuple[str, ...]  # still to be written: see `process.rebuild`
    from_nothing: bool = False  # it is live already, so searches find too little meanwhile
