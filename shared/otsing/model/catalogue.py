"""One entry of the catalogue, and how many there may be."""

from dataclasses import dataclass

from otsing.model import urls
from otsing.model.row import IndexKey, Row

MAX_ENTRIES = 100_000
MAX_CATEGORIES = 20_000
MAX_IN_CATEGORY = 10_000  # as deep as OpenSearch turns pages


@dataclass(frozen=True)
class Entry:
    url: str
    title: str = ""
    description: str = ""
    category: str = ""  # a path, such as Ehitus/Katused


@dataclass(frozen=True)
class PageEntry(Row):
    """A page's entry as of the last catalogue job, with the URL that its own redirects to."""

    kind = "listing"
    PARTITION = "catalogue"

    entry: Entry

    def index_key(self) -> IndexKey:
        return IndexKey(self.PARTITION, urls.page_id(self.entry.url))
