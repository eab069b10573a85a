"""A pin follows its page, as an entry of the catalogue does."""

from otsing.frontier import spellings
from otsing.storage import control
from otsing.storage.rows import Rows


def follow(rows: Rows) -> None:
    """Note where the pinned URLs lead now, for `Control.settings`. A search reads no URL's row."""
    pinned = {pin.url for pin in control.read(rows).saved.search.pins}
    moved = {url: page for url, page in spellings.stored_pages(rows, pinned).items() if page != url}
    if moved != control.read(rows).moved_pins:
        control.change(rows, moved_pins=moved)
