"""Ends the endless parts of a site: growing paths, calendars, parameters without end.

Some URLs give themselves away. For the rest, each URL has a `trap_budget`, which the links that
look like it inherit less a cost. A link whose budget has run out is not followed.
"""

import re
import zlib
from collections import Counter
from collections.abc import Collection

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

_NUMBER = re.compile(r"\d+")
_WORD = re.compile(r"\w*[^\W\d]\w*")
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
    parent: UrlRecord, text: str, links: Collection[str]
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

    return {url: (round(budget(url), 1), text_hash if url in queries else "") for url in links}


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
    return f"{zlib.crc32(' '.join(sorted(set(_WORD.findall(text)))).encode(errors='replace')):x}"
