"""The links of an HTML page, with their anchor text."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice
from urllib.parse import quote

from turbohtml import Element, Text

from otsing.analysis.memo import Memo
from otsing.model import urls
from otsing.model.document import Link
from otsing.parse.html.boilerplate import name_words
from otsing.parse.limits import MAX_ANCHOR
from otsing.parse.text import label

SELECTOR = (
    "a[href], area[href], frame[src], iframe[src], embed[src], object[data],"
    'link[href]:is([rel~=sitemap i], [type*="rss+xml" i], [type*="atom+xml" i],'
    "[rel~=alternate i][hreflang], [rel~=next i], [rel~=prev i])"
)
_EMBEDDING = {"frame": "src", "iframe": "src", "embed": "src", "object": "data"}
_NO_ENDORSEMENT = re.compile(r"\b(nofollow|ugc|sponsored)\b", re.IGNORECASE)
_FEED = re.compile(r"\b(sitemap|rss|atom)\b", re.IGNORECASE)
_MAY_BE_A_MENU = (
    "nav, [role], :is(div, ul, ol):is([class*=nav i], [class*=menu i], [id*=nav i], [id*=menu i],"
    "[class*=pagin i], [class*=pager i], [class*=crumb i])"
)
_MENU_ROLES = ("navigation", "menu", "menubar")
_MENU = re.compile(r"menu|nav(?:bar|igation|i?(?![a-z]))")
_NO_MENU = re.compile(
    r"pagin|pager|paging|crumb|(?<![a-z])(?:prev|next|toc(?![a-z]))|table.?of.?contents"
    r"|(?:posts?|comments?|article)[-_]nav|nav(?:header|footer)|docnav"
)
_MAX_MENUS = 500
_MAX_NAME = 300
_MAX_PIECES = 40  # of text in one link, which may be wrapped around a whole page
# A root, and a path that needs no escaping and has no dot segment, so is in its kept form already.
_PLAIN = re.compile(r"(https?://[\w.:-]++/|/)?((?:[\w~-][\w.~-]*+(?:/|\Z))*+)", re.ASCII)
# Every page of a site repeats the links of its menus and its footer.
_SHARED_TARGETS: Memo[tuple[str, str], str | None] = Memo(
    lambda key: urls.normalise(*key), 10_000, keep=lambda key: len(key[0]) <= _MAX_NAME
)


def in_menus(body: Element) -> set[Element]:
    """The links that the markup calls navigation, but for those that differ from page to page."""
    found: set[Element] = set()
    excluded: set[Element] = set()
    for element in body.select(_MAY_BE_A_MENU)[:_MAX_MENUS]:
        names = f"{element.attr('class')} {element.attr('id')} {element.attr('aria-label')}"
        kind = _menu_kind(element.tag, element.attr("role"), names[:_MAX_NAME])
        known = excluded if kind is False else found
        if kind is None or (first := element.select_one("a")) is None or first in known:
            continue
        if not element.select_one("main, article, [role=main], h1:not(header *)"):  # a wrapper
            known.update(element.select("a"))
    return found - excluded


@lru_cache(maxsize=4096)
def _menu_kind(tag: str, role: str | None, names: str) -> bool | None:
    """True for a menu, False for navigation of another kind, and None for the rest."""
    words = name_words(names)
    if _NO_MENU.search(words):
        return False
    return tag == "nav" or role in _MENU_ROLES or bool(_MENU.search(words)) or None


def found_in(
    elements: Iterable[Element], in_menus: Container[Element], base: str, encoding: str
) -> Iterator[Link | None]:
    resolve = cache(_resolver(base, encoding))
    for element in elements:
        tag = element.tag
        written = element.attr(_EMBEDDING.get(tag, "href")) or ""
        target = written.partition("#")[0]
        rel = element.attr("rel") or ""
        if not target.strip() or (url := resolve(target)) is None:
            yield None
        elif tag == "link":
            yield Link(url, sitemap=bool(_FEED.search(f"{rel} {element.attr('type')}")))
        elif tag in _EMBEDDING:  # its own text is for browsers that cannot show it
            yield Link(url, label(element.attr("title") or "", MAX_ANCHOR))
        else:
            follow = not (rel and _NO_ENDORSEMENT.search(rel))
            in_menu = element in in_menus and rel not in ("next", "prev")
            yield Link(url, _anchor(element), follow, in_menu=in_menu)


def _resolver(base: str, encoding: str) -> Callable[[str], str | None]:
    """Most links are plain paths, and are spared the URL parser."""
    own_root, folder = f"{urls.origin(base)}/", base.partition("?")[0].rpartition("/")[0] + "/"

    def resolve(target: str) -> str | None:
        if plain := _PLAIN.fullmatch(target):
            root, path = plain.groups()
            start = (
                folder if not root else own_root if root == "/" else _SHARED_TARGETS[root, own_root]
            )
            return start + path if start and len(start) + len(path) <= urls.MAX_LENGTH else None
        path, mark, query = target.partition("?")
        if not query.isascii() and not encoding.startswith("utf"):
            # Browsers send a query in the encoding of the page, and old servers count on it.
            query = quote(query.strip().encode(encoding, "replace"), safe=bytes(range(0x80)))
        target = path + mark + query
        if target.startswith(("/", "http://", "https://")):
            return _SHARED_TARGETS[target, own_root]
        return urls.normalise(target, base)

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
