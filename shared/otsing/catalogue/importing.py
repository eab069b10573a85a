"""Putting a new catalogue in the place of the old."""

from collections.abc import Sequence

from otsing.admin import seeds
from otsing.catalogue import source
from otsing.model.catalogue import Entry
from otsing.services import Services


def replace(services: Services, entries: Sequence[Entry]) -> None:
    """Keep the entries and make seeds of their URLs. The catalogue job then shows them."""
    seeds.add(services, [entry.url for entry in entries])
    source.save(services.bucket, entries)
