"""One entry of the catalogue, and how many there may be."""

from dataclasses import dataclass

from otsing.model import urls
from otsing.model.row import IndexKey, Row

MAX_ENTRIES = 100_000
MAX_CATEGORIES = 20_000
MAX_IN_CATEGORY = 10_000  # as deep as OpenSearch turns pages


@dataclass(frozen=True)
class Entry:
    url: str  # its link: a kept URL, with any route of a scripted site, as in /#/shop
    title: str = ""
    description: str = ""
    category: str = ""  # a path, such as Ehitus/Katused

    @property
    def page_url(self) -> str:
        """What the robot fetches."""
        return self.url.partition("#")[0]


@dataclass(frozen=True)
class PageEntry(Row):
    """A page's entry as of the last catalogue job, with the URL that its own redirects to."""

    kind = "listing"
    PARTITION = "catalogue"

    entry: Entry

    def index_key(self) -> IndexKey:
        return IndexKey(self.PARTITION, urls.page_id(self.entry.url))
