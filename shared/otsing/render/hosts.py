"""Which hosts need a browser, as learnt from what it has found on their shells."""

from dataclasses import dataclass, replace

from otsing.model.row import IndexKey, Row
from otsing.storage.rows import Rows

MAX_FRUITLESS = 20
_PARTITION = "scripted hosts"


@dataclass(frozen=True)
class RenderedHost(Row):
    kind = "rendered host"

    name: str
    needs_browser: bool = False  # scripts have drawn something on one of its pages
    fruitless: int = 0  # until then: its shells on which they drew nothing

    def index_key(self) -> IndexKey | None:
        return IndexKey(_PARTITION, self.name) if self.needs_browser else None


def scripted(rows: Rows, limit: int = 100) -> list[str]:
    """The first names of the hosts that need a browser."""
    return [entry.sort_key for entry in rows.table.query(_PARTITION, limit=limit)]


def is_fruitless(rows: Rows, name: str) -> bool:
    """Whether the host's empty pages have proved to be just empty, as a gallery's are."""
    host = rows.get(RenderedHost, name)
    return bool(host and host.fruitless >= MAX_FRUITLESS)


def note(rows: Rows, name: str, *, has_drawn: bool) -> None:
    def noted(old: RenderedHost | None) -> RenderedHost:
        host = old or RenderedHost(name)
        if has_drawn or host.needs_browser:
            return RenderedHost(name, needs_browser=True)
        return replace(host, fruitless=host.fruitless + 1)

    rows.change(RenderedHost, name, noted)
