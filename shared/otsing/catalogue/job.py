"""The catalogue job, run daily and on import: from the imported entries to both indexes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from otsing.catalogue import source
from otsing.frontier import redirects
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.model.catalogue import Entry, PageEntry
from otsing.model.clock import Deadline
from otsing.model.messages import IndexPages
from otsing.model.row import Row
from otsing.storage import Bucket, Queue, blocks
from otsing.storage.rows import Change, Rows

_STEP = 500
_ID = "main"


@dataclass(frozen=True)
class PendingPages(Row):
    """Pages whose `IndexPages` may not have been sent. A killed job leaves them to the next."""

    kind = "relisting"

    pages: tuple[str, ...]


@dataclass(frozen=True)
class CatalogueReport:
    entries: int  # in the catalogue index
    changed: int  # pages whose entry came, went or changed
    done: bool = True  # False if the deadline left some pages to the next job


def run(
    rows: Rows, bucket: Bucket, tasks: Queue, index: PageIndex, deadline: Deadline
) -> CatalogueReport:
    if left := rows.get(PendingPages, _ID):
        _send(rows, tasks, left.pages)
    imported, changed = source.load(bucket), 0
    while True:
        moved = redirects.destinations(rows, [entry.url for entry in imported])
        named = [*(entry.url for entry in imported), *moved.values()]
        blocked = blocks.blocked(rows, named)
        entries = by_page(imported, moved, blocked)
        index.replace_catalogue(entries.values())
        for pages in _changed_pages(rows, entries):
            rows.put(_ID, PendingPages(pages))
            rows.change_many(PageEntry, {id: _set_to(entries.get(id)) for id in pages})
            _send(rows, tasks, pages)
            changed += len(pages)
            if deadline.has_passed():
                return CatalogueReport(len(entries), changed, done=False)
        # An import or a block may have come meanwhile, and this job must not undo it.
        latest = source.load(bucket)
        if latest == imported and blocks.blocked(rows, named) == blocked:
            return CatalogueReport(len(entries), changed)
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


def _changed_pages(rows: Rows, entries: Mapping[str, Entry]) -> list[tuple[str, ...]]:
    """The ids of the pages whose `PageEntry` differs, in groups of _STEP."""
    stored = rows.walk(PageEntry, PageEntry.PARTITION)
    old = {urls.page_id(each.entry.url): each.entry for each in stored}
    changed = sorted(id for id in {*old, *entries} if old.get(id) != entries.get(id))
    return [tuple(changed[at : at + _STEP]) for at in range(0, len(changed), _STEP)]


def _set_to(entry: Entry | None) -> Change[PageEntry]:
    return lambda _: PageEntry(entry) if entry else None


def _send(rows: Rows, tasks: Queue, pages: tuple[str, ...]) -> None:
    tasks.send(IndexPages.messages(pages))
    rows.change(PendingPages, _ID, lambda _: None)
