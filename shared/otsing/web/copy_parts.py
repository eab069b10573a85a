"""A cached copy's HTML: sanitised, split into parts, and with the query's words marked."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape, unescape
from itertools import accumulate
from time import thread_time

from markupsafe import Markup

from otsing.parse.body import Readable
from otsing.web import display, sanitising

# Lambda answers with 6 MB of JSON at most, in which one character can take 12 bytes.
PART_CHARACTERS = 300_000
MAX_MARKS = 10_000
MAX_SEEKING_SECONDS = 8  # of CPU, for the first part that has a mark

Finder = Callable[[str], Sequence[tuple[int, int]]]
"""From a text to the stretches of it that should be marked, in order."""

_TAG = re.compile(r"(<[^>]*>)")
_NAME = re.compile(r"<(/?)(\w+)")
_WITHIN_A_WORD = re.compile(r"</?(a|b|big|code|em|font|i|small|span|strong|sub|sup|u|wbr)\b")
_VOID = {"br", "col", "hr", "wbr"}
_CUT_WINDOW = 20_000
_ANCHOR = re.compile(r'<\w[^<>]*? (?:id|name)="([^"]*)"')
_WIDEST_COLUMNS = 250  # characters; longer lines are paragraphs, and are wrapped


@dataclass(frozen=True)
class CopyPart:
    html: Markup
    part: int
    parts: int
    has_marks: bool  # the first of them has the id "match"
    has_columns: bool  # plain text whose lines must stay whole


def copy_of(
    page: Readable,
    find: Finder | None,
    part: int | None,
    url: str,
    link_to_part: Callable[[int], str],
) -> CopyPart:
    """The part asked for, or else the first in which `find` marks something."""
    is_html = page.filetype == "html"
    whole = _Parts(sanitising.clean(page.text) if is_html else _preformatted(page.text))
    number = min(part, whole.count) if part else whole.first_marked(find) if find else 1

    def link_to_anchor(name: str) -> str:
        holder = whole.anchors.get(name, number) if whole.count > 1 else number
        return "" if holder == number else link_to_part(holder)

    html = _open_tags(whole.html, whole.cuts[number - 1]) + whole.part(number)
    html = sanitising.anchored(html, page.base, url, link_to_anchor)
    marked = _marked(html, find) if find else html
    has_columns = page.filetype == "txt" and max(map(len, html.split("\n"))) <= _WIDEST_COLUMNS
    first_named = Markup(marked.replace("<mark>", '<mark id="match">', 1))
    return CopyPart(first_named, number, whole.count, "<mark>" in marked, has_columns)


class _Parts:
    """Sanitised HTML, and where it is cut. Parts count from 1."""

    def __init__(self, html: str) -> None:
        self.html, self.cuts = html, _cuts(html)
        self.count = len(self.cuts) - 1

    def part(self, number: int) -> str:
        return self.html[self.cuts[number - 1] : self.cuts[number]]

    def first_marked(self, find: Finder) -> int:
        deadline = thread_time() + MAX_SEEKING_SECONDS
        for number in range(1, self.count + 1) if self.count > 1 else ():
            if find("".join(_texts(_TAG.split(self.part(number))))):
                return number
            if thread_time() > deadline:
                break
        return 1

    @cached_property
    def anchors(self) -> dict[str, int]:
        """The first part that has each id."""
        found: dict[str, int] = {}
        for anchor in _ANCHOR.finditer(self.html):
            found.setdefault(unescape(anchor[1]), bisect_right(self.cuts, anchor.start()))
        return found


def _preformatted(text: str) -> str:
    return f"<pre>\n{escape(text, quote=False)}</pre>"


def _cuts(html: str) -> list[int]:
    """Where the parts begin and end: at a tag if one is near, or else between words."""
    cuts = [0]
    while (end := cuts[-1] + PART_CHARACTERS) < len(html):
        found = (html.rfind(sign, end - _CUT_WINDOW, end) for sign in "<\n &")
        cuts.append(next((place for place in found if place >= 0), end))
    return [*cuts, len(html)]


def _open_tags(html: str, end: int) -> str:
    """The tags still open at `end`, so that the next part stays in its table or list."""
    names: list[str] = []
    for closing, name in (tag.groups() for tag in _NAME.finditer(html, 0, end)):
        if closing:
            del names[-1:]
        elif name not in _VOID:
            names.append(name)
    return "".join(f"<{name}>" for name in names)


def _texts(pieces: Sequence[str]) -> list[str]:
    """Each of text, tag, text and so on, as it reads. So a word or phrase may run across tags."""
    return [
        unescape(piece) if place % 2 == 0 else "" if _WITHIN_A_WORD.match(piece) else " "
        for place, piece in enumerate(pieces)
    ]


def _marked(html: str, find: Finder) -> str:
    pieces = _TAG.split(html)
    texts = _texts(pieces)
    starts = [0, *accumulate(map(len, texts))]
    spans: dict[int, list[tuple[int, int]]] = {}
    for start, end in find("".join(texts))[:MAX_MARKS]:
        for place in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            if place % 2 == 0 and texts[place].strip():
                spans.setdefault(place, []).append((start - starts[place], end - starts[place]))
    for place, within in spans.items():
        pieces[place] = display.marked(texts[place], within)
    return "".join(pieces)
