"""Ends the combinations of a listing's filters: twelve of them make thousands of URLs.

A link that adds a parameter to its page's own query may lead down a hierarchy, as from `?cat=1` to
`?cat=1&item=7`. It combines filters only if the page before offered that parameter too. Pairs are
followed, since a listing may show nothing until two are chosen.
"""

import re
import zlib
from collections.abc import Collection, Iterable
from urllib.parse import parse_qsl

from otsing.model.url_record import Filtering, UrlRecord

MAX_COMBINED = 1  # steps, after the one to the first filter

_MAX_NAMES = 40
_INDEX = re.compile(r"\[\d*\]|\d+$")  # f[0] and f[1], or f1 and f2, are one parameter
_VALUES = re.compile(r"[,|]")


def inherited(
    page: UrlRecord, unknown: Collection[str], all_links: Iterable[str]
) -> dict[str, Filtering]:
    """For those of a page's unknown links that are followed."""
    beside = page.url.partition("?")[0] + "?"
    followed = dict.fromkeys(unknown, Filtering())
    if not (queries := [url for url in unknown if url.startswith(beside)]):
        return followed
    own = _parameters(page.url)

    def added(url: str) -> set[str]:
        its = _parameters(url)
        return {name for name, _ in its - own} if len(its) > len(own) else set()

    offered = {name for url in all_links if url.startswith(beside) for name in added(url)}
    names = tuple(sorted(offered)[:_MAX_NAMES])
    for url in queries:
        combined = page.filtering.combined + (not added(url).isdisjoint(page.filtering.offered))
        if combined > MAX_COMBINED:
            del followed[url]
        else:
            followed[url] = Filtering(combined, names)
    return followed


def _parameters(url: str) -> set[tuple[str, str]]:
    """Each value, with a short hash of its name."""
    return {
        (f"{zlib.crc32(_INDEX.sub('', name).encode()):x}", value)
        for name, values in parse_qsl(url.partition("?")[2], keep_blank_values=True)
        for value in _VALUES.split(values)
    }
