"""The catalogue job, run daily and on import: from the imported entries to both indexes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from otsing.catalogue import listing, source
from otsing.catalogue.listing import Listing
from otsing.frontier import moves
from otsing.model import messages, urls
from otsing.model.catalogue import Entry
from otsing.model.row import Row
from otsing.services import Services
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


def run(services: Services) -> Outcome:
    if left := services.rows.get(Relisting, _ID):
        _announce(services, left.pages)
    imported, changed = source.load(services.bucket), 0
    while True:
        moved = moves.destinations(services.rows, [entry.url for entry in imported])
        named = [*(entry.url for entry in imported), *moved.values()]
        blocked = blocks.blocked(services.rows, named)
        entries = by_page(imported, moved, blocked)
        services.index.replace_catalogue(entries.values())
        changed += _relist(services, entries)
        # An import or a block may have come meanwhile, and this job must not undo it.
        latest = source.load(services.bucket)
        if latest == imported and blocks.blocked(services.rows, named) == blocked:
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


def _relist(services: Services, entries: Mapping[str, Entry]) -> int:
    old = listing.all_entries(services.rows)
    changed = sorted(id for id in {*old, *entries} if old.get(id) != entries.get(id))
    for at in range(0, len(changed), _STEP):
        pages = tuple(changed[at : at + _STEP])
        _note(services, pages)
        services.rows.change_many(Listing, {id: _listed_as(entries.get(id)) for id in pages})
        _announce(services, pages)
    return len(changed)


def _listed_as(entry: Entry | None) -> Change[Listing]:
    return lambda _: Listing(entry) if entry else None


def _announce(services: Services, pages: tuple[str, ...]) -> None:
    messages.send_pages(services.queues.chores, messages.Publish, pages)
    _note(services, ())


def _note(services: Services, pages: tuple[str, ...]) -> None:
    services.rows.change(Relisting, _ID, lambda _: Relisting(pages) if pages else None)
