"""Which page has which entry, as of the last catalogue job. The indexer looks here."""

from collections.abc import Collection
from dataclasses import dataclass

from otsing.model import urls
from otsing.model.catalogue import Entry
from otsing.model.row import Position, Row
from otsing.storage.rows import Rows

LANE = "catalogue"


@dataclass(frozen=True)
class Listing(Row):
    """An entry, with the URL that its own redirects to, kept under that page's id."""

    kind = "listing"

    entry: Entry

    def position(self) -> Position:
        return Position(LANE, urls.page_id(self.entry.url))


def entries_for(rows: Rows, ids: Collection[str]) -> dict[str, Entry]:
    return {id: listing.entry for id, listing in rows.get_many(Listing, ids).items()}


def all_entries(rows: Rows) -> dict[str, Entry]:
    return {urls.page_id(each.entry.url): each.entry for each in rows.walk(Listing, LANE)}
