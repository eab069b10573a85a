"""The one writer of the index: whole documents, from the current state of the stores."""

import hashlib
import logging
from collections.abc import Mapping

from otsing.catalogue.listing import entries_for
from otsing.connections import Connections
from otsing.index.document import Document
from otsing.model.catalogue import Entry
from otsing.model.signals import Signals
from otsing.process.copies import Batch, Copy
from otsing.storage import blocks

logger = logging.getLogger(__name__)


def publish(
    connections: Connections, batch: Batch, *, spare_equal: bool = False, only: str | None = None
) -> int:
    """Write the batch's pages, and delete those that have no copy. Returns how many it wrote."""
    rows, index = connections.rows, connections.index
    blocked = blocks.blocked(rows, [copy.page.url for copy in batch.copies.values() if copy])
    copies = {id: c for id, c in batch.copies.items() if c and c.page.url not in blocked}
    signals, entries = rows.get_many(Signals, copies.keys()), entries_for(rows, copies.keys())
    stamps: Mapping[str, str] = index.stamps(list(copies)) if spare_equal and copies else {}

    changes: dict[str, Document | None] = dict.fromkeys(batch.copies.keys() - copies.keys())
    for id, copy in copies.items():
        stamp = _stamp(copy, signals.get(id), entries.get(id))
        if stamp != stamps.get(id):
            changes[id] = _document(copy, signals.get(id), entries.get(id), stamp)
    version = round(batch.read_at * 1_000_000)
    for id, reason in (index.write(changes, version, only) if changes else {}).items():
        logger.error("OpenSearch refused page %s for good: %s", id, reason)
    return sum(document is not None for document in changes.values())


def _stamp(copy: Copy, signals: Signals | None, entry: Entry | None) -> str:
    state = (copy.digest, sorted(copy.page.headers.items()), copy.page.address, signals, entry)
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:16]


def _document(
    copy: Copy, signals: Signals | None, entry: Entry | None, stamp: str
) -> Document | None:
    if copy.parsed.rejection:  # its harvest is still to come, and will delete the copy
        return None
    page = copy.page
    return Document(
        page.url, copy.parsed.content, len(page.body), page.address, signals, entry, stamp
    )
