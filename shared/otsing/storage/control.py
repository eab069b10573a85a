"""The row that tells running functions what the operator wants, so no change needs a deploy."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from otsing.model.row import Row
from otsing.model.settings import WEEK, Settings
from otsing.storage.rows import Rows

_ID = "main"


@dataclass(frozen=True)
class Control(Row):
    kind = "control"

    saved: Settings = field(default_factory=Settings)
    overrides: Mapping[str, str | int | float] = field(default_factory=dict)  # a crawl's flags
    paused: bool = False
    revision: int = 0  # rises with each change of `saved`
    moved_pins: Mapping[str, str] = field(default_factory=dict)  # the pages that pins' URLs lead to

    @property
    def settings(self) -> Settings:
        settings = self.saved.overridden(self.overrides) if self.overrides else self.saved
        return settings.with_pins_moved(self.moved_pins) if self.moved_pins else settings

    def pause(self, now: float) -> str | None:
        """Why nothing may be fetched now, if so. Days are the machine's own: UTC on Lambda."""
        if self.paused:
            return "the crawl is paused; `otsing resume` goes on"
        if WEEK[time.localtime(now).tm_wday] not in self.saved.crawl.days:
            return "today is not one of crawl.days"
        return None


def read(rows: Rows) -> Control:
    return rows.get(Control, _ID) or Control()


def version(rows: Rows) -> int:
    return rows.version(Control, _ID)


def change(rows: Rows, **fields: Any) -> None:
    update(rows, lambda old: replace(old, **fields))


def update(rows: Rows, change: Callable[[Control], Control]) -> tuple[Control, Control]:
    """Returns the row as it was, and as it is."""
    old, new = rows.update_many(Control, {_ID: lambda old: change(old or Control())})[_ID]
    return old or Control(), new or Control()
