"""The cached copy of a page: sanitised, with the query's words marked, and split into parts."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from html import escape, unescape
from itertools import accumulate, pairwise

from markupsafe import Markup
from pydantic import BaseModel, PositiveInt

from otsing.analysis.query import QueryAnalyzer, shipped_analyzer
from otsing.model.errors import IndexDown
from otsing.parse.body import Readable
from otsing.search import highlighting
from otsing.search.limits import BadQuery
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.web import display, sanitising, visitor
from otsing.web.rendering import render
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse

# Defence in depth: should anything get past the sanitiser, it cannot run, submit or load.
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'none'; base-uri 'none';"
        " frame-ancestors 'self'; sandbox allow-same-origin allow-downloads allow-popups"
        " allow-popups-to-escape-sandbox"
    ),
    "Referrer-Policy": "no-referrer",
    "X-DNS-Prefetch-Control": "off",
    "X-Robots-Tag": "noindex, nofollow",
}


class _CacheParameters(BaseModel):
    url: str
    q: str = ""
    page: PositiveInt | None = None  # the part, of a long copy


def show(request: HttpRequest) -> HttpResponse:
    parameters = request.read(_CacheParameters)
    page, source = visitor.stored_copy(request, parameters.url)
    find = partial(highlighting.find, parameters.q, analyzer=_analyzer(request, parameters.q))
    response = render(
        request,
        "copy.html",
        copy=copy_of(source, find, _words(parameters.q), parameters.page),
        plain=source.filetype != "html",
        url=page.url,
        saved=datetime.fromtimestamp(page.fetched_at, UTC),
        cut=page.cut,
    )
    response.headers.update(_HEADERS)
    return response


def _analyzer(request: HttpRequest, query: str) -> QueryAnalyzer:
    """The one that the last search used, so that a copy seldom waits for the index."""
    with suppress(IndexDown):
        if query:
            return request.index.analyzer(max_age=math.inf)
    return shipped_analyzer()


def _words(query: str) -> list[str]:
    try:
        return [term.text for term in tree.wanted_terms(parse(query))]
    except BadQuery:  # the copy is still worth showing, unmarked
        return []


# Lambda answers with 6 MB of JSON at most, in which one character can take 12 bytes.
PART_CHARACTERS = 300_000
MAX_MARKS = 10_000

Finder = Callable[[str], Sequence[tuple[int, int]]]
"""From a text to the stretches of it that should be marked, in order."""

_TAG = re.compile(r"(<[^>]*>)")
_NAME = re.compile(r"<(/?)(\w+)")
_WITHIN_A_WORD = re.compile(r"</?(a|b|big|code|em|font|i|small|span|strong|sub|sup|u|wbr)\b")
_VOID = {"br", "col", "hr", "wbr"}
_CUT_WINDOW = 20_000


@dataclass(frozen=True)
class CopyPart:
    html: Markup
    part: int
    parts: int


def copy_of(page: Readable, find: Finder, words: Sequence[str], part: int | None) -> CopyPart:
    """The part asked for, or else the first that has one of `words`."""
    is_html = page.filetype == "html"
    whole = sanitising.clean(page.text) if is_html else f"<pre>\n{escape(page.text, False)}</pre>"
    cuts = _cuts(whole)
    parts = [whole[start:end] for start, end in pairwise(cuts)]
    part = min(part, len(parts)) if part else _first_with(words, parts)
    html = sanitising.anchored(_open_tags(whole[: cuts[part - 1]]) + parts[part - 1], page.base)
    return CopyPart(_marked(html, find), part, len(parts))


def _cuts(html: str) -> list[int]:
    """Where the parts begin and end: at a tag if one is near, or else between words."""
    cuts = [0]
    while (end := cuts[-1] + PART_CHARACTERS) < len(html):
        found = (html.rfind(sign, end - _CUT_WINDOW, end) for sign in "<\n &")
        cuts.append(next((place for place in found if place >= 0), end))
    return [*cuts, len(html)]


def _first_with(words: Sequence[str], parts: Sequence[str]) -> int:
    texts = (_TAG.sub("", part).lower() for part in parts)
    return next((n for n, text in enumerate(texts, 1) if any(word in text for word in words)), 1)


def _open_tags(html: str) -> str:
    """The tags still open at the end, so that the next part stays in its table or list."""
    names: list[str] = []
    for closing, name in _NAME.findall(html):
        if closing:
            del names[-1:]
        elif name not in _VOID:
            names.append(name)
    return "".join(f"<{name}>" for name in names)


def _marked(html: str, find: Finder) -> Markup:
    """Words are sought in the text as it reads, so a word or phrase may run across tags."""
    pieces = _TAG.split(html)  # text, tag, text, ...
    texts = [
        unescape(piece) if place % 2 == 0 else "" if _WITHIN_A_WORD.match(piece) else " "
        for place, piece in enumerate(pieces)
    ]
    starts = [0, *accumulate(map(len, texts))]
    spans: dict[int, list[tuple[int, int]]] = {}
    for start, end in find("".join(texts))[:MAX_MARKS]:
        for place in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            if place % 2 == 0 and texts[place].strip():
                spans.setdefault(place, []).append((start - starts[place], end - starts[place]))
    for place, within in spans.items():
        pieces[place] = display.marked(texts[place], within)
    return Markup("".join(pieces))
