"""The pages, prefixes and sites that the operator has blocked."""

from collections.abc import Collection
from dataclasses import dataclass

from otsing.model import urls
from otsing.model.row import IndexKey, Row
from otsing.storage.rows import Rows

PARTITION = "blocks"


@dataclass(frozen=True)
class Block(Row):
    kind = "block"

    target: str  # a URL, or a site
    at: float = 0
    # A site's row also holds its blocked prefixes, so that `blocked` needs no further read.
    prefixes: tuple[str, ...] = ()
    only_prefixes: bool = False  # the rest of the site is not blocked

    @property
    def is_site(self) -> bool:
        return "/" not in self.target

    @property
    def id(self) -> str:
        return self.target if self.is_site else urls.page_id(self.target)

    def covers(self, url: str) -> bool:
        """For a URL that is the row's own, or of its site."""
        return not self.only_prefixes or url.startswith(self.prefixes)

    def index_key(self) -> IndexKey:
        return IndexKey(PARTITION, self.id)


def blocked(rows: Rows, asked: Collection[str]) -> set[str]:
    """Those of these URLs that are blocked: themselves, by a prefix or with their site."""
    names = {url: (urls.page_id(url), urls.site(urls.host(url))) for url in asked}
    found = rows.get_many(Block, {name for pair in names.values() for name in pair})
    return {
        url
        for url, pair in names.items()
        if any(name in found and found[name].covers(url) for name in pair)
    }
