"""The one writer of the index: whole entries, from the current state of the stores."""

import hashlib
import logging
from collections.abc import Mapping
from dataclasses import replace

from otsing.frontier import audiences
from otsing.index.document import Document
from otsing.index.index import PageIndex
from otsing.model.catalogue import Entry, PageEntry
from otsing.model.document import ParsedDocument
from otsing.model.settings import Settings
from otsing.model.signals import Signals
from otsing.model.url_record import UrlRecord
from otsing.parse import titles
from otsing.process.documents import Batch
from otsing.semantic import embeddings, models
from otsing.storage import blocks
from otsing.storage.rows import Rows

logger = logging.getLogger(__name__)


class Indexer:
    def __init__(self, rows: Rows, index: PageIndex, settings: Settings) -> None:
        self._rows, self._index, self._settings = rows, index, settings
        self.written = 0

    def write(self, batch: Batch, *, skip_equal: bool = False, only: str | None = None) -> None:
        """Index the batch's documents, and delete the entries of its pages that have none.

        A page that the parser failed on is not among them, so its entry stays as it is.
        `only` names the one index to write to, of the live one and the one being built.
        """
        documents = self._indexable(batch)
        signals = self._rows.get_many(Signals, documents.keys())
        listed = self._rows.get_many(PageEntry, documents.keys())
        stamps: Mapping[str, str] = self._index.stamps(documents) if skip_equal else {}
        vectors = self._vectors(batch, documents)

        changes: dict[str, Document | None] = dict.fromkeys(
            batch.documents.keys() - documents.keys()
        )
        for id, parsed in documents.items():
            if id in signals and parsed.content.title_is_guess:
                texts = (anchor.text for anchor in signals[id].anchors)
                parsed = replace(parsed, content=titles.with_link_text(parsed.content, texts))
            entry = listed[id].entry if id in listed else None
            # The row stands in for a page that was not read, since its document was up to date.
            audience = audiences.of_page(self._settings, batch.pages.get(id) or batch.records[id])
            stamp = _stamp(parsed, signals.get(id), entry, vectors.get(id), audience)
            if stamp != stamps.get(id):
                changes[id] = Document(
                    parsed.url,
                    parsed.content,
                    parsed.size,
                    parsed.address,
                    signals.get(id),
                    entry,
                    stamp,
                    vector=vectors.get(id),
                    audience=audience,
                )
        version = round(batch.read_at * 1_000_000)
        for id, reason in self._index.write(changes, version, only).items():
            logger.error("OpenSearch refused page %s for good: %s", id, reason)
        self.written += sum(document is not None for document in changes.values())

    def _indexable(self, batch: Batch) -> dict[str, ParsedDocument]:
        name = self._settings.robot.name
        found = {
            id: _as_shown(doc, batch.records.get(id), name)
            for id, doc in batch.documents.items()
            if doc
        }
        blocked = blocks.blocked(self._rows, [doc.url for doc in found.values()])
        return {id: doc for id, doc in found.items() if not (doc.rejection or doc.url in blocked)}

    def _vectors(self, batch: Batch, indexable: Mapping[str, ParsedDocument]) -> dict[str, bytes]:
        """Also lists the pages that lack vectors to be embedded, and erases those of the others."""
        model = models.in_use(self._rows, self._settings)
        contents = {
            id: indexable[id].content if id in indexable else None for id in batch.documents
        }
        return embeddings.vectors_for(self._rows, model.id if model else None, contents)


def _as_shown(parsed: ParsedDocument, record: UrlRecord | None, robot_name: str) -> ParsedDocument:
    """A noarchive to the name that the page was fetched under holds until the next visit."""
    shown = parsed.for_robot(robot_name)
    if record and (
        record.copy_withheld or "noarchive" in parsed.directives.addressed_to(record.visited_as)
    ):
        return replace(shown, content=replace(shown.content, noarchive=True))
    return shown


def _stamp(
    parsed: ParsedDocument,
    signals: Signals | None,
    entry: Entry | None,
    vector: bytes | None,
    audience: str,
) -> str:
    """Equal for two states that give the same index entry."""
    state = (parsed.content, parsed.size, parsed.address, signals, entry, vector, audience)
    return hashlib.sha256(repr(state).encode(errors="replace")).hexdigest()[:16]
