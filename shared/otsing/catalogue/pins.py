"""A pin follows its page, as an entry of the catalogue does."""

from collections.abc import Iterable

from otsing.frontier import spellings
from otsing.model.settings import Pin
from otsing.storage import control
from otsing.storage.rows import Rows


def follow(rows: Rows) -> None:
    """Note where the pinned URLs lead now, for `Control.settings`. A search reads no URL's row."""
    state = control.read(rows)
    if (found := moved(rows, state.saved.search.pins)) != state.moved_pins:
        control.change(rows, moved_pins=found)


def moved(rows: Rows, pins: Iterable[Pin]) -> dict[str, str]:
    """The stored page, for each pinned URL that stands for another."""
    stored = spellings.stored_pages(rows, {pin.url for pin in pins})
    return {url: page for url, page in stored.items() if page != url}
