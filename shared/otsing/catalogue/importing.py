"""Putting a new catalogue in the place of the old."""

from collections.abc import Sequence

from otsing.admin import seeds
from otsing.catalogue import source
from otsing.connections import Connections
from otsing.model.catalogue import Entry


def replace(connections: Connections, entries: Sequence[Entry]) -> None:
    """Keep the entries and make seeds of their URLs. The catalogue job then shows them."""
    seeds.add(connections, [entry.url for entry in entries])
    source.save(connections.bucket, entries)
