"""The catalogue, in and out as CSV."""

from collections.abc import Sequence
from pathlib import Path

from otsing.admin import seeds
from otsing.admin.installation import Installation, Tick, no_tick
from otsing.catalogue import source, spreadsheet
from otsing.catalogue.spreadsheet import BadFile, read
from otsing.connections import Connections
from otsing.model.catalogue import Entry

__all__ = ["BadFile", "export", "import_file", "read", "store"]


def import_file(installation: Installation, path: Path, tick: Tick = no_tick) -> int:
    """Replace the catalogue, and return its number of entries. A `BadFile` changes nothing."""
    entries = read(path)
    connections = installation.connections(create=True)
    installation.apply_settings({})
    store(connections, entries, tick)
    installation.update_catalogue()
    installation.drain(tick)
    return len(entries)


def store(connections: Connections, entries: Sequence[Entry], tick: Tick = no_tick) -> None:
    """Keep the entries and make seeds of their URLs. The next catalogue job shows them."""
    seeds.add(connections, [entry.url for entry in entries], tick)
    source.save(connections.bucket, entries)


def export(installation: Installation) -> bytes:
    return spreadsheet.write(source.load(installation.connections(index=False).bucket))
