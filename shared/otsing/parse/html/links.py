"""The links of an HTML page, with their anchor text."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from urllib.parse import quote

from turbohtml import Element, Text

from otsing.model import urls
from otsing.model.document import Link
from otsing.parse.limits import MAX_ANCHOR
from otsing.parse.text import label

SELECTOR = (
    "a[href], area[href], frame[src], iframe[src],"
    'link[href]:is([rel~=sitemap i], [type*="rss+xml" i], [type*="atom+xml" i],'
    "[rel~=alternate i][hreflang], [rel~=next i], [rel~=prev i])"
)
_NO_ENDORSEMENT = re.compile(r"\b(nofollow|ugc|sponsored)\b", re.IGNORECASE)
_FEED = re.compile(r"\b(sitemap|rss|atom)\b", re.IGNORECASE)
_MAX_PIECES = 40  # of text in one link, which may be wrapped around a whole page
# A path that needs no escaping and has no dot segment, so that it is in its kept form already.
_PLAIN_PATH = re.compile(r"/?(?:[\w~-][\w.~-]*+(?:/|\Z))*+", re.ASCII)


def found_in(elements: Iterable[Element], base: str, encoding: str) -> Iterator[Link | None]:
    resolve = cache(_resolver(base, encoding))
    for element in elements:
        tag = element.tag
        written = element.attr("src" if tag in ("frame", "iframe") else "href") or ""
        target = written.partition("#")[0]
        rel = element.attr("rel") or ""
        if not target.strip() or (url := resolve(target)) is None:
            yield None
        elif tag == "link":
            yield Link(url, sitemap=bool(_FEED.search(f"{rel} {element.attr('type')}")))
        else:
            yield Link(url, _anchor(element), not (rel and _NO_ENDORSEMENT.search(rel)))


def _resolver(base: str, encoding: str) -> Callable[[str], str | None]:
    """Most links are plain paths on their own site, and are spared the URL parser."""
    origin = urls.origin(base)
    root, folder = f"{origin}/", base.partition("?")[0].rpartition("/")[0] + "/"

    def resolve(target: str) -> str | None:
        path = target.removeprefix(origin) if target.startswith(root) else target
        if _PLAIN_PATH.fullmatch(path):
            url = (origin if path[0] == "/" else folder) + path
            return url if len(url) <= urls.MAX_LENGTH else None
        path, mark, query = target.partition("?")
        if not query.isascii() and not encoding.startswith("utf"):
            # Browsers send a query in the encoding of the page, and old servers count on it.
            query = quote(query.strip().encode(encoding, "replace"), safe=bytes(range(0x80)))
        return urls.normalise(path + mark + query, base)

    return resolve


def _anchor(element: Element) -> str:
    """The link's text; failing that, what a screen reader would say for it."""
    if len(element) == 1 and type(only := element[0]) is Text and not only.data.isspace():
        return label(only.data, MAX_ANCHOR)  # as most links are
    pieces = [piece[: 20 * MAX_ANCHOR] for piece in islice(element.stripped_strings, _MAX_PIECES)]
    if text := label(" ".join(pieces), MAX_ANCHOR):
        return text
    inner = islice(element.iter_elements(include_self=True), _MAX_PIECES)
    names = (each.attr(name) for each in inner for name in ("aria-label", "alt", "title"))
    return label(next(filter(None, names), ""), MAX_ANCHOR)
