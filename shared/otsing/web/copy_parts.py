"""A cached copy's HTML: sanitised, split into parts, and with the query's words marked."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape, unescape
from itertools import accumulate
from time import thread_time
from typing import Literal, NamedTuple, Self

from markupsafe import Markup

from otsing.search.highlighting import Mark, spans
from otsing.web import display, sanitising

# Lambda answers with 6 MB of JSON at most, in which one character can take 12 bytes.
PART_CHARACTERS = 300_000
MAX_MARKS = 10_000
MAX_SEEKING_SECONDS = 1  # of CPU, for the place with most of the query's words

Finder = Callable[[str], Sequence[Mark]]
"""From a text to the query's words in it, in order."""

_NEAR = 300  # characters, about a snippet
_SOUGHT_LETTERS = 200
_HINT_LETTERS = 5  # of a word, which most of its forms begin with
_TAG = re.compile(r"(<[^>]*>)")
_NAME = re.compile(r"<(/?)(\w+)")
_WITHIN_A_WORD = re.compile(r"</?(a|b|big|code|em|font|i|small|span|strong|sub|sup|u|wbr)\b")
_VOID = {"br", "col", "hr", "wbr"}
_CUT_WINDOW = 20_000
_ANCHOR = re.compile(r'<\w[^<>]*? (?:id|name)="([^"]*)"')
_WIDEST_COLUMNS = 250  # characters; longer lines are paragraphs, and are wrapped


class Source(NamedTuple):
    kind: Literal["html", "typed", "prose"]  # typed text may have columns
    url: str
    base: str  # what its links are relative to
    html: str  # sanitised

    @classmethod
    def of_text(cls, kind: Literal["typed", "prose"], url: str, text: str) -> Self:
        return cls(kind, url, url, f"<pre>\n{escape(text, quote=False)}</pre>")


@dataclass(frozen=True)
class CopyPart:
    html: Markup
    part: int
    parts: int
    has_marks: bool  # the one that it opens at has the id "match"
    has_columns: bool  # plain text whose lines must stay whole


class Sought(NamedTuple):
    query: str
    find: Finder
    passage: str = ""  # words of the snippet that led here


def copy_of(
    source: Source, sought: Sought | None, part: int | None, link_to_part: Callable[[int], str]
) -> CopyPart:
    """The part asked for; else the one that has the passage, or most of the query's words."""
    whole = _Parts(source.html)
    number = whole.best(sought) if sought and not part else min(part or 1, whole.count)

    def link_to_anchor(name: str) -> str:
        holder = whole.anchors.get(name, number) if whole.count > 1 else number
        return "" if holder == number else link_to_part(holder)

    html = _open_tags(whole.html, whole.cuts[number - 1]) + whole.part(number)
    html = sanitising.anchored(html, source.base, source.url, link_to_anchor)
    has_columns = source.kind == "typed" and max(map(len, html.split("\n"))) <= _WIDEST_COLUMNS
    marked = _marked(html, sought) if sought else html
    return CopyPart(Markup(marked), number, whole.count, "<mark" in marked, has_columns)


class _Parts:
    """Sanitised HTML, and where it is cut. Parts count from 1."""

    def __init__(self, html: str) -> None:
        self.html, self.cuts = html, _cuts(html)
        self.count = len(self.cuts) - 1

    def part(self, number: int) -> str:
        return self.html[self.cuts[number - 1] : self.cuts[number]]

    def best(self, sought: Sought) -> int:
        if self.count == 1:
            return 1
        texts = {n: "".join(_texts(_TAG.split(self.part(n)))) for n in range(1, self.count + 1)}
        if passage := _pattern(sought.passage):
            for number, text in texts.items():
                if passage.search(text):
                    return number
        # Analysing a part is slow, so those that seem to have most of the words go first.
        starts = {word[:_HINT_LETTERS] for word in re.findall(r"\w+", sought.query.lower())}
        hints = {n: sum(map(text.lower().__contains__, starts)) for n, text in texts.items()}
        deadline, best, most = thread_time() + MAX_SEEKING_SECONDS, 1, 0
        for number in sorted(texts, key=lambda n: -hints[n]):
            if most >= max(hints[number], 1) or thread_time() > deadline:
                break
            if (terms := _best_place(sought.find(texts[number])).terms) > most:
                best, most = number, terms
        return best

    @cached_property
    def anchors(self) -> dict[str, int]:
        """The first part that has each id."""
        found: dict[str, int] = {}
        for anchor in _ANCHOR.finditer(self.html):
            found.setdefault(unescape(anchor[1]), bisect_right(self.cuts, anchor.start()))
        return found


class _Place(NamedTuple):
    start: int
    terms: int  # of the query, each counted once


def _best_place(marks: Sequence[Mark]) -> _Place:
    """The first mark that has most of the query's words just before it, or in it."""
    best = _Place(0, 0)
    latest: dict[int, int] = {}  # where each term was last seen
    for mark in marks:
        latest[mark.term] = mark.start
        if len(latest) > best.terms:
            near = sum(start >= mark.start - _NEAR for start in latest.values())
            if near > best.terms:
                best = _Place(mark.start, near)
    return best


def _pattern(passage: str) -> re.Pattern[str] | None:
    """Its letters and digits in a row, since a page and its snippet differ in spaces and signs."""
    letters = [each for each in passage if each.isalnum()][:_SOUGHT_LETTERS]
    return re.compile(r"[\W_]*+".join(letters)) if letters else None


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


def _marked(html: str, sought: Sought) -> str:
    pieces = _TAG.split(html)
    texts = _texts(pieces)
    starts, text = [0, *accumulate(map(len, texts))], "".join(texts)
    if not (marks := sought.find(text)):
        return html
    passage = _pattern(sought.passage)
    found = passage.search(text) if passage else None
    opening = found.start() if found else _best_place(marks).start
    stretches = spans(marks)
    chosen = min(bisect_right(stretches, opening, key=lambda span: span[1]), len(stretches) - 1)
    first = max(0, min(chosen - MAX_MARKS // 2, len(stretches) - MAX_MARKS))
    in_piece: dict[int, list[tuple[int, int]]] = {}
    named = None  # the piece of the chosen mark, and how many marks it has before that one
    for number, (start, end) in enumerate(stretches[first : first + MAX_MARKS], first):
        for place in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            if place % 2 == 0 and texts[place].strip():
                within = in_piece.setdefault(place, [])
                if number == chosen:
                    named = named or (place, len(within))
                within.append((start - starts[place], end - starts[place]))
    for place, within in in_piece.items():
        pieces[place] = str(display.marked(texts[place], within))
    if named:
        *before, after = pieces[named[0]].split("<mark>", named[1] + 1)
        pieces[named[0]] = f'{"<mark>".join(before)}<mark id="match">{after}'
    return "".join(pieces)
