"""The catalogue job, run daily and on import: from the imported entries to both indexes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from otsing.catalogue import listing, source
from otsing.catalogue.listing import Listing
from otsing.connections import Connections
from otsing.frontier import moves
from otsing.model import messages, urls
from otsing.model.catalogue import Entry
from otsing.model.row import Row
from otsing.storage import blocks
from otsing.storage.rows import Change

_STEP = 500
_ID = "main"


@dataclass(frozen=True)
class Relisting(Row):
    """Pages that the indexer has yet to hear of. A job that is killed leaves them to the next."""

    kind = "relisting"

    pages: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    entries: int  # in the catalogue index
    changed: int  # pages whose entry came, went or changed


def run(connections: Connections) -> Outcome:
    if left := connections.rows.get(Relisting, _ID):
        _announce(connections, left.pages)
    imported, changed = source.load(connections.bucket), 0
    while True:
        moved = moves.destinations(connections.rows, [entry.url for entry in imported])
        named = [*(entry.url for entry in imported), *moved.values()]
        blocked = blocks.blocked(connections.rows, named)
        entries = by_page(imported, moved, blocked)
        connections.index.replace_catalogue(entries.values())
        changed += _relist(connections, entries)
        # An import or a block may have come meanwhile, and this job must not undo it.
        latest = source.load(connections.bucket)
        if latest == imported and blocks.blocked(connections.rows, named) == blocked:
            return Outcome(len(entries), changed)
        imported = latest


def by_page(
    entries: Sequence[Entry], moved: Mapping[str, str], blocked: Collection[str]
) -> dict[str, Entry]:
    """Each entry under the page that it leads to. One that names the page itself comes first."""
    found: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry.url in moved):
        url = moved.get(entry.url, entry.url)
        if entry.url not in blocked and url not in blocked:
            found.setdefault(urls.page_id(url), replace(entry, url=url))
    return found


def _relist(connections: Connections, entries: Mapping[str, Entry]) -> int:
    old = listing.all_entries(connections.rows)
    changed = sorted(id for id in {*old, *entries} if old.get(id) != entries.get(id))
    for at in range(0, len(changed), _STEP):
        pages = tuple(changed[at : at + _STEP])
        _note(connections, pages)
        connections.rows.change_many(Listing, {id: _listed_as(entries.get(id)) for id in pages})
        _announce(connections, pages)
    return len(changed)


def _listed_as(entry: Entry | None) -> Change[Listing]:
    return lambda _: Listing(entry) if entry else None


def _announce(connections: Connections, pages: tuple[str, ...]) -> None:
    connections.queues.tasks.send(messages.IndexPages.messages(pages))
    _note(connections, ())


def _note(connections: Connections, pages: tuple[str, ...]) -> None:
    connections.rows.change(Relisting, _ID, lambda _: Relisting(pages) if pages else None)
