"""One page, as the robot knows it."""

from dataclasses import dataclass

from otsing.admin import crawl, targets
from otsing.admin.installation import Installation
from otsing.connections import Connections
from otsing.model import urls
from otsing.model.clock import Deadline
from otsing.model.document import Content
from otsing.model.errors import OtsingError
from otsing.model.settings import PUBLIC
from otsing.model.url_record import UrlRecord
from otsing.process.documents import Check, Documents
from otsing.storage import blocks, control
from otsing.storage.documents import DocumentStore


@dataclass(frozen=True)
class KnownPage:
    url: str
    is_known: bool
    is_blocked: bool
    is_private: bool  # then `content` is withheld
    content: Content | None


def look_up(installation: Installation, address: str) -> KnownPage:
    connections = installation.connections(index=False)
    spellings = targets.spellings(address)
    known = connections.rows.get_many(UrlRecord, [urls.page_id(url) for url in spellings])
    url = next((url for url in spellings if urls.page_id(url) in known), spellings[0])
    record = known.get(urls.page_id(url))
    gate = blocks.gate(connections.rows, control.read(connections.rows).settings)
    is_blocked = gate.blocks.covers(url)
    is_hidden = record and gate.audience(url, record.audience, record.drawn_from) != PUBLIC
    is_private = bool(is_hidden and not is_blocked)
    content = None
    if record and record.stored and not is_hidden:
        content = _content(connections, record)
    return KnownPage(url, record is not None, is_blocked, is_private, content)


def refresh(installation: Installation, address: str) -> str:
    """Make a known page due now, and return its URL."""
    page = look_up(installation, address)
    if not page.is_known:
        raise OtsingError(f"The robot does not know {page.url}; add it as a seed.")
    crawl.revisit_pages(installation.connections(index=False), [page.url])
    return page.url


def _content(connections: Connections, record: UrlRecord) -> Content | None:
    documents = Documents(connections.rows, connections.pages, DocumentStore(connections.bucket))
    [batch] = documents.read([record.id], Deadline(connections.clock), Check.ROW)
    document = batch.documents.get(record.id)
    return document.content if document else None
