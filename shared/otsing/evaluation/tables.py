"""Lines of cells, as a program writes them or as a person saves them from a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from otsing.model.errors import OtsingError
from otsing.storage.text_files import read_text

MAX_FILE_BYTES = 500_000_000
_HEADER_WITHIN = 10  # lines; whatever stands above a header is a title
_SAMPLE = 200  # lines that decide the separator
# What follows a line's first cell. A URL may hold commas, so a tab or a space goes before them.
_SEPARATOR = re.compile(r'[^\t]*(\t)|https?://\S+[^\s,;|]( )\S|(?:"[^"]*"|[^\s,;|]*) *([,;|])')
_UNREAD = re.compile(r"\s*|#.*|sep=.?", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    cells: list[str]


@dataclass(frozen=True)
class TextTable:
    path: Path
    lines: list[Line]  # those below the header, if there is one
    header: dict[str, int]  # where the header puts each column that it names
    width: int  # of the header
    separator: str

    def cell(self, line: Line, column: str) -> str:
        """What the line has under a column of the header, or "" if either lacks it."""
        at = self.header.get(column, len(line.cells))
        return line.cells[at] if at < len(line.cells) else ""


def fault(path: Path, line: int, problem: str) -> OtsingError:
    return OtsingError(f"{path}, line {line}: {problem}.")


def numbered_lines(path: Path, encoding: str | None) -> list[tuple[int, str]]:
    """A file's lines, less blank ones, comments and a spreadsheet's note of its separator."""
    lines = enumerate(read_text(path, MAX_FILE_BYTES, encoding).split("\n"), 1)
    stripped = ((number, text.strip(" \u00a0\ufeff\x1a")) for number, text in lines)
    return [(number, text) for number, text in stripped if not _UNREAD.fullmatch(text)]


def plain_name(text: str) -> str:
    """`Query-ID`, `query_id` and `Query id` are one name."""
    return re.sub(r"[\W_]", "", text.lower())


def read_table(
    path: Path, columns: Mapping[str, Collection[str]], encoding: str | None
) -> TextTable:
    """`columns` gives the names that each may have in a header, which must name the first two."""
    texts = numbered_lines(path, encoding)
    separator = _separator([text for _, text in texts[:_SAMPLE]])
    lines = [
        Line(number, cells) for number, text in texts if (cells := split_cells(text, separator))
    ]
    for at, line in enumerate(lines[:_HEADER_WITHIN]):
        names = [plain_name(cell) for cell in line.cells]
        header = {
            column: place
            for column, known in columns.items()
            for place, name in enumerate(names)
            if name in known
        }
        if all(column in header for column in list(columns)[:2]):
            rows = [row for row in lines[at + 1 :] if row.cells != line.cells]
            return TextTable(path, rows, header, len(names), separator)
    rows = [Line(number, [*filter(None, cells)]) for number, cells in lines]
    if rows[1:] and len(rows[0].cells) == 1 and rows[1].number > rows[0].number + 1:
        del rows[0]  # a title, set off by an empty row
    return TextTable(path, rows, {}, 0, separator)


def _separator(texts: list[str]) -> str:
    matches = map(_SEPARATOR.match, texts)
    found = Counter("".join(match.groups("")) if match else " " for match in matches)
    return max(found, key=lambda mark: (found[mark], mark != " "), default="\t")


def split_cells(text: str, separator: str) -> list[str]:
    if separator == " ":
        return text.split()
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # not a spreadsheet's quoting, but quotes that belong to the text
        cells = text.split(separator)
    return [cell.strip() for cell in cells] if any(map(str.strip, cells)) else []
