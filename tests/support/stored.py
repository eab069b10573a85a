"""A page as a crawl leaves it in the stores, without the crawl."""

from otsing.model.url_record import UrlRecord
from otsing.parse.registry import parse
from otsing.storage import documents


def store(connections, page, **row):
    """`row` has any fields of its `UrlRecord` that should differ."""
    connections.pages.put(page)
    frames = {page.id: documents.encode(parse(page))}
    segments = documents.DocumentStore(connections.bucket).add(frames, page.fetched_at)
    fields = {
        "digest": page.digest(),
        "parsed_digest": page.digest(),
        "size": len(page.body),
        "audience": page.audience,
        "segments": (segments[page.id],),
    }
    connections.rows.put(page.id, UrlRecord(page.url, **fields | row))
