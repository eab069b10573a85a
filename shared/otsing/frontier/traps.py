"""Ends the endless parts of a site: growing paths, calendars, parameters without end.

Some URLs give themselves away. For the rest, each URL has a `trap_budget`, which the links that
look like it inherit less a cost. A link whose budget has run out is not followed.

A catch-all server answers every path with one page, whose relative links lead ever deeper. It is
known by a page that repeats the text of the one above it, and links deeper by a name that its own
path already has. Equal pages side by side, or with links of their own, are no trap.
"""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import dropwhile, zip_longest
from urllib.parse import unquote

from otsing.model.document import Link
from otsing.model.url_record import FULL_TRAP_BUDGET, UrlRecord

MAX_SEGMENT_REPEATS = 3
MAX_SEGMENTS = 40
MAX_PARAMETERS = 20
MAX_PARAMETER_REPEATS = 5

# The costs.
_STEP = 1  # from /page/7 to /page/8: a thousand in a row
_REPEAT = 5  # to another query, from a page that only repeats the one before it
_DATE = 10  # from one dated URL to another: a hundred in a row
_YEAR = 100  # more, for each year between two views of one calendar

# The most pages on one level of a catch-all's tree.
_EQUAL_PAGES = 20
_SIMILAR_PAGES = 130  # they differ in numbers, or in the words of their URLs
_COMPARED_CHARACTERS = 4000

_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\w*[^\W\d]\w*")
_PLAIN_WORD = re.compile(r"(?<![^\W_])[^\W\d_]+(?![^\W_])")
_DATED = re.compile(
    r"(?<!\d)((?:1[89]|2\d)\d\d)(?:[-/_.](?:0?[1-9]|1[0-2])|(?:0[1-9]|1[0-2])[0-3]\d)(?!\d)"
    r"|[?&](?:y|year|aasta|tahun)=(\d{1,4})(?!\d)"
    r"|(?:[ck]alend[ae]r\w*/|[?&](?:month|date|day|week)=)(\d{1,4})",
    re.IGNORECASE,
)


def is_trap(url: str) -> bool:
    path, _, query = _local(url).partition("?")
    segments = [segment for segment in path.split("/") if segment]
    names = [pair.partition("=")[0] for pair in query.split("&")]
    return (
        path.count("/") > MAX_SEGMENTS
        or len(names) > MAX_PARAMETERS
        or _most_repeats(segments) > MAX_SEGMENT_REPEATS
        or _most_repeats(names) > MAX_PARAMETER_REPEATS
    )


def inherited_budgets(
    parent: UrlRecord, text: str, links: Collection[str], all_links: Sequence[Link] = ()
) -> dict[str, tuple[float, str]]:
    """The `trap_budget` and the `parent_text_hash` for each of a page's unknown links."""
    shape, year = _shape(parent.url), _year(parent.url)
    alike = {url for url in links if _shape(url) == shape}
    queries = {url for url in alike if "?" in url}
    text_hash = _text_hash(text) if queries else ""
    repeats = queries if text_hash == parent.parent_text_hash else set()

    def budget(url: str) -> float:
        cost = _STEP if url in alike else 0
        if year is not None and (other := _year(url)) is not None:
            cost = _DATE + (_YEAR * min(abs(other - year), 5) if url in alike else 0)
        if url in repeats:  # the more such pages branch, the sooner they end
            return (parent.trap_budget - max(cost, _REPEAT)) / len(repeats) ** 2
        return parent.trap_budget - cost if cost else FULL_TRAP_BUDGET

    marks = _catch_all_marks(parent, text, links, all_links)
    if marks is None:
        return {}
    marks |= dict.fromkeys(queries, text_hash)
    return {url: (round(budget(url), 1), marks.get(url, "")) for url in links}


def _catch_all_marks(
    page: UrlRecord, text: str, links: Collection[str], all_links: Sequence[Link]
) -> dict[str, str] | None:
    """What the pages below this one need to tell that they repeat it, or None to end the descent.

    A mark holds a hash of the text, a looser one, and the number of pages on the page's level.
    """
    depth, (exact_above, loose_above, level) = _depth(page.url), _read_mark(page.parent_text_hash)
    below = [url for url in links if _depth(url) > depth]
    if not (below or loose_above):
        return {}
    targets = {link.url for link in all_links if link.follow}
    exact, loose = _crc(text), _loose_hash(text, page.url, targets)
    if loose != loose_above:
        return dict.fromkeys(below, f"{exact} {loose} 0")
    deeper = [_segments(url) for url in targets if _depth(url) > depth]
    own = _segments(page.url)
    added = {name for path in deeper for name in _beyond(own, path)}
    branches = max(len(deeper), 1)
    next_level = (level or branches) * branches
    recurring = added.intersection(own)
    if exact == exact_above and recurring and next_level > _EQUAL_PAGES:
        return None
    # A number may well recur: the listing of /2024/5/ has a day 5, under much the same words.
    if next_level > _SIMILAR_PAGES and not all(map(str.isdecimal, recurring)):
        return None
    return dict.fromkeys(links, f"{exact} {loose} {min(next_level, _SIMILAR_PAGES + 1)}")


def _beyond(own: list[str], path: list[str]) -> list[str]:
    """The segments of `path` from where it parts from `own`."""
    return [name for _, name in dropwhile(lambda pair: pair[0] == pair[1], zip_longest(own, path))]


def _read_mark(mark: str) -> tuple[str, str, int]:
    exact, loose, level = mark.split() if " " in mark else ("", "", "0")
    return exact, loose, int(level)


def _loose_hash(text: str, url: str, targets: Collection[str]) -> str:
    """Equal for texts that differ only in numbers, ids and the words of their URLs."""
    in_urls = _PLAIN_WORD.findall(unquote(" ".join([url, *targets])).lower())
    words = _PLAIN_WORD.findall(text[:_COMPARED_CHARACTERS].lower())
    return _crc(" ".join(sorted(set(words).difference(in_urls))))


def _depth(url: str) -> int:
    return url.partition("?")[0].count("/")


def _segments(url: str) -> list[str]:
    return [segment for segment in _local(url).partition("?")[0].split("/") if segment]


def _crc(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):x}"


def _local(url: str) -> str:
    return url[url.index("/", len("https://")) :]


def _most_repeats(parts: list[str]) -> int:
    return max(Counter(parts).values(), default=0)


def _shape(url: str) -> str:
    return _NUMBER.sub("0", url.partition("?")[0])


def _year(url: str) -> int | None:
    found = _DATED.search(_local(url))
    if not found:
        return None
    return int(found[1] or found[2] or 0)  # a mere counter of months or days names no year


def _text_hash(text: str) -> str:
    """Equal for texts that differ only in their numbers."""
    return _crc(" ".join(sorted(set(_WORD.findall(text)))))
