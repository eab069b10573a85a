"""How much of a page is read. Each limit is far above what real pages bring."""

from collections.abc import Iterable
from time import monotonic, thread_time

from otsing.model.document import Link, Truncation

MAX_TAGS = 250_000
MAX_TREE_SECONDS = 5  # of CPU; MAX_TAGS of ordinary tags take a twentieth of it
MAX_TEXT = 2_000_000  # characters of visible text
MAX_LINKS = 50_000  # of a page, and of a sitemap, where the protocol sets this limit
MAX_LINK_SECONDS = 5  # of CPU; MAX_LINKS of ordinary links take a tenth of it
MAX_SITEMAP_BYTES = 50 * 2**20  # after decompression; the protocol's limit again

MAX_TITLE = 300  # characters, as are the next five
MAX_DESCRIPTION = 1_000
MAX_ANCHOR = 200
MAX_WORD = 255
MAX_OUTLINE_TEXT = 120
MAX_FRAGMENT = 200
MAX_HEADINGS = 1_000
MAX_KEYWORDS = 30
MAX_KEYWORD = 100  # characters
MAX_TYPES = 20
MAX_PROPERTIES = 50  # of JSON-LD, that are listed for the console
MAX_FIELD_VALUES = 20  # of one field
MAX_FIELD_TEXT = 200  # characters of one value
MAX_ALTERNATES = 200
MAX_METATAGS = 50
MAX_METATAG_TEXT = 4_000  # characters of them all
MAX_WORD_SEAMS = 50_000  # inline elements that are looked at for a break between words

MAX_PDF_PAGES = 2_000
MAX_PDF_SECONDS = 20
MAX_PDF_MEMORY = 2**30

MAX_OFFICE_SECONDS = 20
MAX_OFFICE_MEMORY = 2**30
MAX_UNPACKED_BYTES = 200 * 2**20  # of all that a ZIP archive holds
MAX_ARCHIVE_ENTRIES = 20_000


def links_within_limit(
    links: Iterable[Link | None],
) -> tuple[tuple[Link, ...], tuple[Truncation, ...]]:
    """Each distinct link once, in page order, and the cut if there were too many.

    None stands for an address that is no link, which has taken its time all the same.
    """
    kept: dict[Link, None] = {}
    deadline, earliest = thread_time() + MAX_LINK_SECONDS, monotonic() + MAX_LINK_SECONDS
    for link in links:
        is_late = monotonic() > earliest and thread_time() > deadline  # the latter is a system call
        if is_late or (len(kept) == MAX_LINKS and link and link not in kept):
            return tuple(kept), (Truncation.LINKS,)
        if link:
            kept[link] = None
    return tuple(kept), ()
