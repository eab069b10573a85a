"""The catalogue: imported, exported, edited and checked."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from otsing.admin import seeds
from otsing.admin.installation import Installation, Tick, no_tick
from otsing.admin.why import outcome
from otsing.catalogue import editing, job, source, spreadsheet
from otsing.catalogue.editing import CatalogueChanges
from otsing.catalogue.spreadsheet import BadFile, CatalogueFile, load, parse, read
from otsing.connections import Connections
from otsing.frontier import redirects
from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.catalogue import Entry
from otsing.model.errors import OtsingError
from otsing.model.url_record import UrlRecord

__all__ = ["BadFile", "CatalogueChanges", "CatalogueFile", "Entry", "load", "parse", "read"]

_EDITING = threading.Lock()  # an edit reads the whole list and writes it back


@dataclass(frozen=True)
class EntryProblem:
    entry: Entry
    cause: str = ""  # why its address, or the one that it redirects to, gives no page
    moved_to: str = ""


def entries(installation: Installation) -> list[Entry]:
    """As they were imported or typed, before any redirect or block."""
    if not installation.exists:
        return []
    return source.load(installation.connections(index=False).bucket)


def export(installation: Installation) -> bytes:
    return spreadsheet.write(source.load(installation.connections(index=False).bucket))


def preview(installation: Installation, new: Sequence[Entry]) -> CatalogueChanges:
    """What `replace_all` would do."""
    return editing.compare(entries(installation), new)


def replace_all(
    installation: Installation,
    new: Sequence[Entry],
    tick: Tick = no_tick,
    *,
    allow_empty: bool = False,
    vouched: bool = True,
) -> None:
    """Only a `vouched` entry's seed may be at a private address."""
    _refuse_empty(new, allow_empty)
    connections = installation.connections(create=True)
    with _EDITING:
        store(connections, new, tick, vouched=vouched)
    installation.update_catalogue()
    installation.drain(tick)


def import_file(
    installation: Installation,
    path: Path,
    tick: Tick = no_tick,
    *,
    encoding: str | None = None,
    allow_empty: bool = False,
) -> CatalogueFile:
    """Put the settings in force, and replace the catalogue. A `BadFile` changes nothing."""
    file = spreadsheet.load(path, encoding)
    _refuse_empty(file.entries, allow_empty)
    installation.apply_settings({})
    replace_all(installation, file.entries, tick, allow_empty=allow_empty)
    return file


def store(
    connections: Connections, new: Sequence[Entry], tick: Tick = no_tick, *, vouched: bool = True
) -> None:
    """Keep the entries and make seeds of their URLs. The next catalogue job shows them."""
    seeds.add(connections, [Seed(url, named=vouched) for url in _pages(new)], tick)
    source.save(connections.bucket, new)


def save_entry(installation: Installation, typed: Entry, replacing: str | None = None) -> Entry:
    """Add an entry, or change the one whose URL is `replacing`. Returns it as it is kept.

    Its seed vouches for no private address.
    """
    entry = editing.tidied(typed)
    saved = _edit(installation, lambda old: editing.with_entry(old, entry, replacing))
    return next(each for each in saved if each.url == entry.url)


def remove_entries(installation: Installation, addresses: Collection[str]) -> None:
    _edit(installation, lambda old: [each for each in old if each.url not in addresses])


def rename_category(installation: Installation, old: str, new: str) -> None:
    _edit(installation, lambda known: editing.with_category_renamed(known, old, new))


def remove_category(installation: Installation, path: str) -> None:
    """With every entry in it or below it."""
    _edit(installation, lambda old: editing.without_category(old, path))


def update_entries(connections: Connections, covers: Callable[[str], bool]) -> None:
    """Bring up to date only the entries that name, or lead to, a URL that `covers` accepts."""
    job.update(
        connections.rows, connections.bucket, connections.queues.tasks, connections.index, covers
    )


def problems(installation: Installation) -> list[EntryProblem]:
    """The entries that are dead or redirect, as of the robot's last visits."""
    if not (known := entries(installation)):
        return []
    rows = installation.connections(index=False).rows
    moved = redirects.destinations(rows, _pages(known))
    ids = {url: urls.page_id(moved.get(url, url)) for url in _pages(known)}
    records = rows.get_many(UrlRecord, ids.values())
    found = []
    for entry in known:
        record = records.get(ids[entry.page_url])
        cause = outcome(record) if record and record.cause else ""
        if cause or entry.page_url in moved:
            found.append(EntryProblem(entry, cause, moved.get(entry.page_url, "")))
    return found


def _refuse_empty(new: Sequence[Entry], allow_empty: bool) -> None:
    if not (new or allow_empty):
        raise OtsingError(
            "The file has no entries, so nothing was changed. To empty the catalogue, import it"
            " with --allow-empty."
        )


def _edit(installation: Installation, change: Callable[[list[Entry]], list[Entry]]) -> list[Entry]:
    connections = installation.connections(create=True)
    rows, bucket, tasks = connections.rows, connections.bucket, connections.queues.tasks
    with _EDITING:
        old = source.load(bucket)
        new = change(old)
        spreadsheet.check_limits(new, "The catalogue")
        changes = editing.compare(old, new)
        seeds.add(connections, [Seed(url, named=False) for url in _pages(changes.added)])
        source.save(bucket, new)
        job.update(rows, bucket, tasks, connections.index, changes.urls.__contains__, old)
    installation.drain()
    return new


def _pages(listed: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.page_url for entry in listed))
