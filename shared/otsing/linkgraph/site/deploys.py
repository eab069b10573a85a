"""Which times of change are a deploy's, and so say nothing of their pages."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

_SPAN = 300  # seconds on either side
_FEWEST = 3  # pages, if they are half of the site's
_MORE_THAN_AN_EDITOR = 10  # pages within the span


def times(changes: Iterable[float | None], pages: int) -> set[float]:
    """Of the times at which a site's pages were changed, those that many of them share.

    A server that sends the time of the request gives such times too.
    """
    ordered = sorted(filter(None, changes))
    fewest = min(_MORE_THAN_AN_EDITOR, max(_FEWEST, pages / 2))
    return {
        time
        for time in ordered
        if bisect_right(ordered, time + _SPAN) - bisect_left(ordered, time - _SPAN) >= fewest
    }
