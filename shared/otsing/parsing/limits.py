"""How much of a page is read. Each limit is far above what real pages bring."""

from collections.abc import Iterable

from otsing.parsing.model import Cut, Link

MAX_TAGS = 500_000
MAX_TEXT = 2_000_000  # characters of visible text
MAX_LINKS = 50_000  # of a page, and of a sitemap, where the protocol sets this limit
MAX_SITEMAP_BYTES = 50 * 2**20  # after decompression; the protocol's limit again

MAX_TITLE = 300  # characters, as are the next three
MAX_DESCRIPTION = 1_000
MAX_ANCHOR = 200
MAX_WORD = 255
MAX_HEADINGS = 1_000

MAX_PDF_PAGES = 2_000
MAX_PDF_SECONDS = 20
MAX_PDF_MEMORY = 2**30


def links_within_limit(links: Iterable[Link]) -> tuple[tuple[Link, ...], tuple[Cut, ...]]:
    """Each distinct link once, in page order, and the cut if there were too many."""
    kept: dict[Link, None] = {}
    for link in links:
        if len(kept) == MAX_LINKS and link not in kept:
            return tuple(kept), (Cut.LINKS,)
        kept[link] = None
    return tuple(kept), ()
