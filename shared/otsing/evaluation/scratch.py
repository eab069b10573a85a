"""A collection's documents in an index of their own, made as a crawl would make them."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from otsing.connections import Address, Connections, embedded
from otsing.evaluation.collection import Collection
from otsing.evaluation.docs import Doc
from otsing.index.document import Document
from otsing.index.index import PageIndex
from otsing.linkgraph import log, runner
from otsing.model import urls
from otsing.model.chunking import chunks
from otsing.model.clock import Deadline
from otsing.model.document import Content, Link
from otsing.model.errors import IndexDown, OtsingError
from otsing.model.signals import Signals
from otsing.storage import scratch

_BATCH = 200


@contextmanager
def scratch_index(
    collection: Collection,
    opensearch_url: Address,
    prefix: str,
    language: str | None = None,
    tick: Callable[[int], None] = lambda documents: None,
) -> Iterator[PageIndex]:
    """The index is deleted afterwards. Without `language`, each document's own is detected."""
    docs = collection.docs or []
    with scratch.folder() as folder:
        connections = embedded(folder, opensearch_url, f"eval-{uuid.uuid4().hex[:8]}-{prefix}")
        try:
            connections.index.ensure()
            if collection.links:
                _analyse_links(connections, collection)
            for batch in chunks(docs, _BATCH):
                _write(connections, batch, language)
                tick(len(batch))
            connections.index.refresh()
            yield connections.index
        finally:
            with suppress(IndexDown):
                connections.index.drop()


def _analyse_links(connections: Connections, collection: Collection) -> None:
    url_of = {doc.id: doc.url for doc in collection.docs or ()}
    links: dict[str, list[Link]] = {url: [] for url in url_of.values()}
    for source, target, text in collection.links:
        links[url_of[source]].append(Link(url_of[target], text))
    pages = [log.PageLinks(url, tuple(each)) for url, each in links.items()]
    log.record(connections.bucket, pages, connections.clock.now())
    runner.analyse(
        connections.rows, connections.bucket, connections.queues.tasks, Deadline(connections.clock)
    )


def _write(connections: Connections, docs: list[Doc], language: str | None) -> None:
    by_id = {urls.page_id(doc.url): doc for doc in docs}
    signals = connections.rows.get_many(Signals, by_id)
    documents = {
        id: Document(
            doc.url,
            Content(title=doc.title, main_text=doc.text),
            size=len(doc.text.encode()),
            signals=signals.get(id),
            language=language,
        )
        for id, doc in by_id.items()
    }
    for id, reason in connections.index.write(documents, version=1).items():
        raise OtsingError(f"The index refused {by_id[id].id}: {reason}. Mend it in docs.jsonl.")
