"""A file of queries, each with the pages of which any one is right: `query⇥URL…` on each line."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from otsing.catalogue.cells import BadRow, address
from otsing.evaluation.collection import some
from otsing.evaluation.tables import fault, numbered_lines, plain_name, split_cells
from otsing.model.errors import OtsingError

MAX_QUERIES = 100_000

_HEADER_WITHIN = 10  # lines; whatever stands above a header is a title
_QUERY_HEADING = re.compile(r"(search)?(query|queries|terms?|text|q)|search|question|keywords?")
_URL_HEADING = re.compile(r"(right|expected|correct|best)?(url|page|address|link|result)s?\d*")
_WHOLE_URL = re.compile(r"https?://", re.IGNORECASE)
_BEFORE_URL = re.compile(r"\s+(?=https?://)", re.IGNORECASE)
_BETWEEN_URLS = re.compile(r"[,;|]*\s[\s,;|]*|[,;|]+(?=https?://|$)", re.IGNORECASE)
# A spreadsheet quotes a cell for a mark in it, or quotes them all. Other quotes make a phrase.
_TYPED_PHRASE = re.compile(r'("[^",;\t]+") *\t.*[^"]')
_OPEN_CELL = re.compile(r'(^|[\t;,|])"[^"\t]{0,10000}$')


class JudgedQueries(NamedTuple):
    right_pages: dict[str, list[str]]  # by query: URLs, or paths that stand for any site's
    notices: list[str]


class _Header(NamedTuple):
    line: int
    query: int  # columns
    urls: list[int]
    width: int


def read(path: Path, encoding: str | None = None) -> JudgedQueries:
    lines = _with_cells_joined(numbered_lines(path, encoding))
    separator = _separator([text for _, text in lines])
    rows = [(number, cells) for number, text in lines if (cells := _cells(text, separator))]
    header = next(filter(None, (_header(*row) for row in rows[:_HEADER_WITHIN])), None)
    right_pages: dict[str, list[str]] = {}
    skipped: list[str] = []
    for number, cells in rows:
        if header and (number < header.line or _header(number, cells)):
            continue
        query, words = _query_and_urls(cells, header)
        may_be_heading = not (header or right_pages) and len(skipped) < _HEADER_WITHIN
        if not words or (may_be_heading and not re.search("[/.]", "".join(words))):
            skipped.append(str(number))
        elif not query:
            raise fault(path, number, "the query is missing; write it before its URLs")
        else:
            right_pages.setdefault(query, []).extend(_url(word, path, number) for word in words)
    if not 0 < len(right_pages) <= MAX_QUERIES:
        raise OtsingError(
            f"{path} must have 1 to {MAX_QUERIES:,} lines of a query, a tab and its page's URL."
        )
    notices = [f"Left out lines that have no URL: {some(skipped)}."] if skipped else []
    return JudgedQueries(right_pages, notices)


def _with_cells_joined(lines: Sequence[tuple[int, str]]) -> list[tuple[int, str]]:
    """A spreadsheet's cell may have several lines, as for several URLs."""
    joined: list[tuple[int, str]] = []
    for number, text in lines:
        last = joined[-1][1] if joined else ""
        if last.count('"') % 2 and _OPEN_CELL.search(last):
            joined[-1] = (joined[-1][0], f"{last} {text}")
        else:
            joined.append((number, text))
    return joined


def _separator(texts: Sequence[str]) -> str:
    """The first mark that most lines have. With none, only spaces part a query from its URLs."""
    with_urls = [text for text in texts if "/" in text] or texts
    return next((x for x in "\t;,|" if 2 * sum(x in y for y in with_urls) > len(with_urls)), "\t")


def _cells(text: str, separator: str) -> list[str]:
    cells = split_cells(text, "\t" if "\t" in text else separator)
    if cells and (phrase := _TYPED_PHRASE.fullmatch(text)):
        cells[0] = phrase[1]
    return cells


def _header(line: int, cells: Sequence[str]) -> _Header | None:
    names = [plain_name(cell) for cell in cells]
    queries = [at for at, name in enumerate(names) if _QUERY_HEADING.fullmatch(name)]
    urls = [at for at, name in enumerate(names) if _URL_HEADING.fullmatch(name)]
    if not (queries and urls) or any(cell.startswith("/") for cell in cells):
        return None
    return _Header(line, queries[0], urls, max(at for at, name in enumerate(names, 1) if name))


def _query_and_urls(cells: Sequence[str], header: _Header | None) -> tuple[str, list[str]]:
    if header:
        query = "".join(cells[header.query : header.query + 1])
        others = [x for at, x in enumerate(cells) if at in header.urls or at >= header.width]
    else:
        others = [cell for cell in cells if cell]
        query = next((cell for cell in others if not _WHOLE_URL.match(cell)), "")
        if query or others[1:]:
            query = query or others[0]  # visitors also search for URLs
            others.remove(query)
    query, *spaced = _BEFORE_URL.split(query)  # an editor may have turned the tab into spaces
    words = [word for cell in (*spaced, *others) for word in _BETWEEN_URLS.split(cell) if word]
    return unicodedata.normalize("NFC", " ".join(query.split())), words


def _url(word: str, path: Path, line: int) -> str:
    try:
        return word if re.match("/(?!/)", word) else address(word).partition("#")[0]
    except BadRow as problem:
        advice = "if the file has other columns, head two of them query and url"
        raise fault(path, line, f"{problem}; {advice}") from None
