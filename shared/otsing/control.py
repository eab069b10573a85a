"""The row that tells running functions what the operator wants, so no change needs a deploy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from otsing.rows import Row, Rows
from otsing.settings import Settings

_ID = "main"


@dataclass(frozen=True)
class Control(Row):
    kind = "control"

    saved: Settings = field(default_factory=Settings)
    overrides: Mapping[str, str | int | float] = field(default_factory=dict)  # a crawl's flags
    paused: bool = False

    @property
    def settings(self) -> Settings:
        return self.saved.overridden(self.overrides) if self.overrides else self.saved


def read(rows: Rows) -> Control:
    return rows.get(Control, _ID) or Control()


def change(rows: Rows, **fields: Any) -> None:
    rows.change(Control, _ID, lambda old: replace(old or Control(), **fields))
