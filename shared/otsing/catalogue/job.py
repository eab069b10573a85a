"""The catalogue job, run daily and on import: from the imported entries to both indexes."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from otsing.catalogue import pins, source
from otsing.frontier import redirects
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.model.catalogue import Entry, PageEntry
from otsing.model.chunking import chunks
from otsing.model.clock import Deadline
from otsing.model.messages import IndexPages
from otsing.model.row import Row
from otsing.model.settings import PUBLIC
from otsing.model.url_record import UrlRecord
from otsing.storage import Bucket, Queue, blocks, control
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
    pins.follow(rows)
    if left := rows.get(PendingPages, _ID):
        _send(rows, tasks, left.pages)
    imported, changed = _imported(rows, bucket), 0
    while True:
        moved = redirects.destinations(rows, {entry.page_url for entry in imported})
        named = [*(entry.page_url for entry in imported), *moved.values()]
        blocked = blocks.blocked(rows, named)
        entries = by_page(imported, moved, blocked)
        index.replace_catalogue(_public(rows, entries, moved).values())
        for pages in _changed_pages(rows, entries):
            _relist(rows, tasks, pages, entries)
            changed += len(pages)
            if deadline.has_passed():
                return CatalogueReport(len(entries), changed, done=False)
        # An import or a block may have come meanwhile, and this job must not undo it.
        latest = _imported(rows, bucket)
        if latest == imported and blocks.blocked(rows, named) == blocked:
            return CatalogueReport(len(entries), changed)
        imported = latest


def update(
    rows: Rows,
    bucket: Bucket,
    tasks: Queue,
    index: PageIndex,
    covers: Callable[[str], bool],
    former: Sequence[Entry] = (),
) -> None:
    """As `run`, for only the entries that name or lead to a URL that `covers` accepts.

    `former` is the list before an edit, so that what has left it leaves the index too.
    """
    imported = _imported(rows, bucket)
    known = {entry.url: entry for entry in (*former, *imported)}.values()
    moved = redirects.destinations(rows, {entry.page_url for entry in known})
    # Entries that lead to one page decide together which of them is that page's.
    ends = {
        _destination(entry, moved)
        for entry in known
        if any(map(covers, {entry.url, entry.page_url, moved.get(entry.page_url, entry.url)}))
    }
    concerned = [entry for entry in imported if _destination(entry, moved) in ends]
    named = {url for x in concerned for url in (x.page_url, moved.get(x.page_url, x.page_url))}
    entries = by_page(concerned, moved, blocks.blocked(rows, named))
    links = ends | {entry.url for entry in known if _destination(entry, moved) in ends}
    ids = sorted(map(urls.page_id, links))
    index.put_entries(dict.fromkeys(ids) | _public(rows, entries, moved))
    for some in chunks(ids, _STEP):
        _relist(rows, tasks, tuple(some), entries)


def by_page(
    entries: Sequence[Entry], moved: Mapping[str, str], blocked: Collection[str]
) -> dict[str, Entry]:
    """Each entry under the page that it leads to. One that names the page itself comes first.

    A page has one entry. Any other that leads to it stays under its own address.
    """
    found: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: entry.page_url in moved):
        if entry.page_url not in blocked and moved.get(entry.page_url) not in blocked:
            url = _destination(entry, moved)
            url = entry.url if urls.page_id(url) in found else url
            found[urls.page_id(url)] = replace(entry, url=url)
    return found


def _imported(rows: Rows, bucket: Bucket) -> list[Entry]:
    """If their file is damaged, those that are listed now, so that crawls and blocks go on."""
    try:
        return source.load(bucket)
    except source.DamagedCatalogue as error:
        logging.getLogger(__name__).warning(error)
        return [each.entry for each in rows.walk(PageEntry, PageEntry.PARTITION)]


def _destination(entry: Entry, moved: Mapping[str, str]) -> str:
    """A browser keeps the fragment across a redirect."""
    page = entry.page_url
    return moved.get(page, page) + entry.url.removeprefix(page)


def _public(rows: Rows, entries: Mapping[str, Entry], moved: Mapping[str, str]) -> dict[str, Entry]:
    """Everyone sees the catalogue's index, so it has no entry of a page behind a login."""
    gate = blocks.gate(rows, control.read(rows).settings)
    ends = {id: moved.get(entry.page_url, entry.page_url) for id, entry in entries.items()}
    records = rows.get_many(UrlRecord, set(map(urls.page_id, ends.values())))

    def is_public(url: str) -> bool:
        record = records.get(urls.page_id(url)) or UrlRecord(url)
        return gate.audience(url, record.audience, record.drawn_from) == PUBLIC

    return {id: entry for id, entry in entries.items() if is_public(ends[id])}


def _relist(rows: Rows, tasks: Queue, pages: tuple[str, ...], entries: Mapping[str, Entry]) -> None:
    rows.put(_ID, PendingPages(pages))
    rows.change_many(PageEntry, {id: _set_to(entries.get(id)) for id in pages})
    _send(rows, tasks, pages)


def _changed_pages(rows: Rows, entries: Mapping[str, Entry]) -> list[tuple[str, ...]]:
    """The ids of the pages whose `PageEntry` differs, in groups of _STEP."""
    stored = rows.walk(PageEntry, PageEntry.PARTITION)
    old = {urls.page_id(each.entry.url): each.entry for each in stored}
    changed = sorted(id for id in {*old, *entries} if old.get(id) != entries.get(id))
    return list(map(tuple, chunks(changed, _STEP)))


def _set_to(entry: Entry | None) -> Change[PageEntry]:
    return lambda _: PageEntry(entry) if entry else None


def _send(rows: Rows, tasks: Queue, pages: tuple[str, ...]) -> None:
    tasks.send(IndexPages.messages(pages))
    rows.change(PendingPages, _ID, lambda _: None)
