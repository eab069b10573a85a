"""The date that a page writes as plain text beside its headline, with no markup for it."""

from collections.abc import Iterator
from itertools import takewhile

from otsing.parse import datelines
from otsing.parse.datelines import Kind
from otsing.parse.html.layout import HEADINGS, Layout

_BEFORE, _AFTER = 2, 6  # blocks beside the headline
_MAX_LINE = 100  # characters; a date in a longer block is that of its subject
_LIST_ITEM = 8  # blocks; if a like date follows so soon, both date the items of a list


def published(layout: Layout, title: str) -> Iterator[str]:
    """Each in ISO 8601, the nearest first."""
    if (headline := _headline(layout, title)) is None:
        return
    before = range(headline.start - 1, max(headline.start - _BEFORE, 0) - 1, -1)
    after = range(headline.stop, min(headline.stop + _AFTER, len(layout.blocks)))
    found = [(at, line) for at in (*after, *before) if (line := _dateline(layout, at))]
    if not found:
        return
    # In a table the label is in another cell, and the top of a page may give today's date.
    is_apart = layout.covered(layout.inside("td, dd, nav, aside, body > :is(header, footer)"))
    headings = {span.start for span in layout.inside(", ".join(HEADINGS))}
    own = {*takewhile(lambda at: at not in headings, after), *before}
    for at, (date, kind) in found:
        if at in own and not is_apart[at] and kind in (Kind.PUBLISHED, Kind.UNLABELLED):
            if _opens_a_list(layout, at, date, kind):
                return
            yield date


def _headline(layout: Layout, title: str) -> range | None:
    """The longest heading that the title has, since the site's name is in the title too."""
    spans = layout.inside("h1, h2")[:_AFTER]
    in_title = [span for span in spans if layout.blocks[span.start] in title]
    longest = max(in_title, key=lambda span: len(layout.blocks[span.start]), default=None)
    return longest or next(iter(layout.inside("h1")), None)


def _dateline(layout: Layout, at: int) -> tuple[str, Kind] | None:
    block = layout.blocks[at]
    is_line = len(block) <= _MAX_LINE and not block.endswith((".", "!", "?"))
    return datelines.first_in(block) if is_line else None


def _opens_a_list(layout: Layout, at: int, date: str, kind: Kind) -> bool:
    following = range(at + 1, min(at + 1 + _LIST_ITEM, len(layout.blocks)))
    lines = filter(None, (_dateline(layout, each) for each in following))
    return any(other != date and other_kind is kind for other, other_kind in lines)
