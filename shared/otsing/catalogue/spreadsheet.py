"""The catalogue as a file: read as spreadsheets save it, and written safely for them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path

from otsing.catalogue.cells import COLUMNS, BadRow, entry_from, spelt_alike
from otsing.model.catalogue import MAX_CATEGORIES, MAX_ENTRIES, MAX_IN_CATEGORY, Entry
from otsing.model.errors import OtsingError
from otsing.storage import text_files, workbook

MAX_BYTES = 100_000_000
_MAX_FAULTS = 1000
_HEADER_WITHIN = 50  # rows
_SEPARATORS = ",;\t|"
# Where a formula could begin: at the start of a cell, or after a ";", at which a spreadsheet
# set to another country would cut the cell. An apostrophe there makes it text. What looks guarded
# already gets one more, so that taking one off gives back exactly what was there.
_START = r"(?:^|(?<=;))"
_FORMULA = r"""(?=['" ]*[=+\-@＝＋－＠])"""


class BadFile(OtsingError):
    def __init__(self, name: str, faults: Sequence[str]) -> None:
        many = f"{len(faults):,}{' or more' * (len(faults) == _MAX_FAULTS)} bad rows"
        super().__init__(
            f"{name} has {many if faults[1:] else 'a bad row'}, so nothing was changed. "
            "Mend the file and import it again."
        )
        self.faults = faults


_NumberedRows = Iterator[tuple[int, list[str] | None]]
"""Numbered as a spreadsheet numbers them. None is a row that cannot be cut into cells."""


@dataclass(frozen=True)
class Grid:
    """One way to cut a file into cells: at a separator, or by taking one of its sheets."""

    rows: Callable[[], _NumberedRows]
    separator: str = ""


@dataclass(frozen=True)
class _Header:
    grid: Grid
    row: int
    names: list[str]

    @property
    def width(self) -> int:
        """Without the empty cells that a spreadsheet may save after the last heading."""
        return max(at for at, name in enumerate(self.names, start=1) if name)


def read(path: Path, encoding: str | None = None) -> list[Entry]:
    return parse(text_files.read_bytes(path, MAX_BYTES), str(path), encoding)


def parse(data: bytes, name: str, encoding: str | None = None) -> list[Entry]:
    """Every entry of a CSV or Excel file, or an error that names every bad row."""
    return _entries(grids(data, name, encoding), name)


def grids(data: bytes, name: str, encoding: str | None = None) -> list[Grid]:
    if workbook.matches(data):
        return [Grid(partial(enumerate, x, 1)) for x in workbook.sheets(data, name)]
    text = text_files.decode(data, name, encoding)
    return [Grid(partial(_rows, text, x), x) for x in _SEPARATORS]


def check_limits(entries: Sequence[Entry], name: str) -> None:
    """`name` begins the message."""
    if len(entries) > MAX_ENTRIES:
        raise OtsingError(f"{name} has over {MAX_ENTRIES:,} entries; leave some out.")
    counts = Counter(entry.category for entry in entries)
    if len(counts) > MAX_CATEGORIES:
        raise OtsingError(f"{name} has over {MAX_CATEGORIES:,} categories; merge some.")
    for category, size in counts.items():
        if size > MAX_IN_CATEGORY:
            raise OtsingError(
                f"{name} has over {MAX_IN_CATEGORY:,} entries directly in "
                f"{category or 'no category'}; divide them among subcategories."
            )


def write(entries: Iterable[Entry]) -> bytes:
    """With a BOM, without which Excel would not read the file as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    writer.writerows(map(guarded, astuple(entry)) for entry in entries)
    return text.getvalue().encode("utf-8-sig")


def guarded(cell: str) -> str:
    return re.sub(_START + _FORMULA, "'", cell)


def _unguarded(cell: str) -> str:
    return re.sub(f"{_START}'{_FORMULA}", "", cell)


def _rows(text: str, separator: str) -> _NumberedRows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    for number in count(1):
        try:
            yield number, next(reader)
        except csv.Error:
            yield number, None
        except StopIteration:
            return


def _names(cells: Iterable[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _entries(grids: Sequence[Grid], name: str) -> list[Entry]:
    header = _find_header(grids, name)
    found: dict[str, tuple[int, Entry]] = {}
    faults: list[str] = []
    for number, cells in islice(header.grid.rows(), header.row, None):
        try:
            _take(cells, number, header, found)
        except BadRow as fault:
            faults.append(f"row {number}: {fault}")
        if len(found) > MAX_ENTRIES or len(faults) == _MAX_FAULTS:
            break
    if faults:
        raise BadFile(name, faults)
    entries = spelt_alike(entry for _, entry in found.values())
    check_limits(entries, name)
    return entries


def _find_header(grids: Sequence[Grid], name: str) -> _Header:
    """The grid, and the row of it, that give the most of the columns."""
    headers = [
        _Header(grid, number, names)
        for grid in grids
        for number, cells in islice(grid.rows(), _HEADER_WITHIN)
        if "url" in (names := _names(cells or ()))
    ]
    wanted = ", ".join(COLUMNS)
    if not headers:
        raise OtsingError(f"{name} has no header row; begin it with one that names {wanted}.")
    header = max(headers, key=lambda each: len(set(COLUMNS) & set(each.names)))
    unknown = set(header.names) - {*COLUMNS, ""}  # one of these may be a column misspelt
    for column in COLUMNS:
        times = header.names.count(column)
        if times > 1 or (not times and (unknown or column == "title")):
            raise OtsingError(
                f"{name}, row {header.row}: the header has {times or 'no'} {column} column"
                f"{'s' * bool(times)}; give it one each of {wanted}."
            )
    return header


def _take(
    cells: Sequence[str] | None, number: int, header: _Header, found: dict[str, tuple[int, Entry]]
) -> None:
    if cells is None:
        raise BadRow("a quote is not closed at the end of its cell, or the cell is far too long")
    if not "".join(cells).strip() or _names(cells) == header.names:
        return
    # In a workbook such a cell is a note. In a CSV file it means that the row was cut wrongly.
    if (separator := header.grid.separator) and any(x.strip() for x in cells[header.width :]):
        raise BadRow(f"more cells than the header; quote any cell that holds {separator!r}")
    named = dict(zip(header.names, cells, strict=False))
    entry = entry_from(*(_unguarded(named.get(name, "").strip()) for name in COLUMNS))
    first, earlier = found.setdefault(entry.url, (number, entry))
    if earlier != entry:
        raise BadRow(f"{entry.url} is already in row {first}; a page can have one entry")
