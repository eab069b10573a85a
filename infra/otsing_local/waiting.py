"""The pages that a local crawl lets wait for link analysis, so that each is indexed once."""

from contextlib import suppress

from pydantic import ValidationError

from otsing.model.messages import IndexPages
from otsing.storage.embedded.queue import SqliteQueue

SECONDS = 300
_MOST_MERGED = 10_000  # messages; far more than a crawl makes in that time


def merge(chores: SqliteQueue) -> None:
    """Ask once for a page that both its harvest and link analysis have asked to be published."""
    chores.show_all()
    pages: dict[str, None] = {}
    merged = []
    for delivery in chores.receive(_MOST_MERGED, visibility=SECONDS):
        with suppress(ValidationError):  # another chore
            pages |= dict.fromkeys(IndexPages.model_validate_json(delivery.body).pages)
            merged.append(delivery.receipt)
    chores.send(IndexPages.messages(pages))
    chores.delete(merged)
    chores.show_all()
