"""The catalogue, in and out as CSV."""

from collections.abc import Sequence
from pathlib import Path

from otsing.admin import seeds
from otsing.admin.installation import Installation
from otsing.catalogue import source, spreadsheet
from otsing.catalogue.spreadsheet import BadFile, read
from otsing.connections import Connections
from otsing.model.catalogue import Entry

__all__ = ["BadFile", "export", "import_file", "read", "store"]


def import_file(installation: Installation, path: Path) -> int:
    """Replace the catalogue, and return its number of entries. A `BadFile` changes nothing."""
    entries = read(path)
    connections = installation.connections(create=True)
    installation.apply_settings({})
    store(connections, entries)
    installation.update_catalogue()
    installation.drain()
    return len(entries)


def store(connections: Connections, entries: Sequence[Entry]) -> None:
    """Keep the entries and make seeds of their URLs. The next catalogue job shows them."""
    seeds.add(connections, [entry.url for entry in entries])
    source.save(connections.bucket, entries)


def export(installation: Installation) -> bytes:
    return spreadsheet.write(source.load(installation.connections(index=False).bucket))
