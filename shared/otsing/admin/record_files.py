"""The records of a JSON Lines, CSV or Excel file, or an error that names every bad row."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from ada_url import join_url
from pydantic import TypeAdapter, ValidationError

from otsing.catalogue import cells, spreadsheet
from otsing.catalogue.cells import BadRow
from otsing.catalogue.spreadsheet import BadFile
from otsing.model import setting_types, urls
from otsing.model.errors import OtsingError
from otsing.model.record import Record
from otsing.model.settings import PUBLIC, FieldSettings
from otsing.parse import field_values
from otsing.parse.limits import MAX_FIELD_TEXT, MAX_FIELD_VALUES
from otsing.storage import text_files

_JSON_ENDINGS = (".jsonl", ".ndjson", ".json")
ENDINGS = (*_JSON_ENDINGS, ".csv", ".tsv", ".xlsx")
MAX_FILE_BYTES = 200_000_000

_KEYS = ("id", "url", "title", "text", "audience", "deleted")
_MAX_BYTES = {"id": 300, "title": 1000, "text": 100_000}
_MAX_FIELDS_BYTES = 100_000  # of all of one record's values, so that it fits a row of the table
_MAX_FAULTS = 100
_HEADER_WITHIN = 10  # rows
_ANSWERS = {
    "true": True,
    "yes": True,
    "1": True,
    "false": False,
    "no": False,
    "0": False,
    "": False,
}
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_FAILED_FORMULA = re.compile(r"#[A-Z/0]+[!?]|#N/A")
_AUDIENCE: TypeAdapter[str] = TypeAdapter(setting_types.Audience)

Fields = Mapping[str, FieldSettings]
_Rows = Iterator[tuple[str, Mapping[str, object] | BadRow]]
"""Each row's place in the file, and its values as a line of JSON would have them."""


def read(path: Path, fields: Fields, encoding: str | None = None) -> dict[str, Record | None]:
    """By their ids in the file. None is one that is to be deleted."""
    data, name = text_files.read_bytes(path, MAX_FILE_BYTES), str(path)
    if path.suffix.lower() in _JSON_ENDINGS:
        rows = _lines(text_files.decode(data, name, encoding))
    else:
        rows = _table(spreadsheet.grids(data, name, encoding), name, fields)
    records: dict[str, Record | None] = {}
    places: dict[str, str] = {}
    faults: list[str] = []
    for place, values in rows:
        try:
            if isinstance(values, BadRow):
                raise values
            id, record = _record(values, fields)
            if places.setdefault(id, place) != place:
                raise BadRow(f"its id {id!r} is also that of {places[id]}")
            records[id] = record
        except BadRow as fault:
            faults.append(f"{place}: {fault}")
            if len(faults) == _MAX_FAULTS:
                break
    if faults:
        raise BadFile(name, faults)
    return records


def _lines(text: str) -> _Rows:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip():
            try:
                values = json.loads(line)
            except (ValueError, RecursionError):
                values = None
            fault = BadRow("it is not one whole JSON object; give each record a line of its own")
            yield f"line {number}", values if isinstance(values, dict) else fault


def _table(grids: list[spreadsheet.Grid], name: str, fields: Fields) -> _Rows:
    headers = [
        (grid, number, names)
        for grid in grids
        for number, row in islice(grid.rows(), _HEADER_WITHIN)
        if "id" in (names := [cell.strip().lower() for cell in row or ()])
    ]
    if not headers:
        raise OtsingError(f"{name} has no header row; begin it with id, url, title and text.")
    grid, start, names = max(headers, key=lambda header: len(set(_KEYS) & set(header[2])))
    for column in filter(None, names):
        # An unknown one is refused, since it may be a misspelt audience.
        if column not in _KEYS and column.removeprefix("fields.") not in fields:
            raise OtsingError(f"{name}, row {start}: {_unknown(column, fields)}.")
        if column in _KEYS and names.count(column) > 1:
            raise OtsingError(f"{name}, row {start}: there is more than one {column} column.")
    for number, row in islice(grid.rows(), start, None):
        if row is None:
            yield f"row {number}", BadRow("a quotation mark is not closed, or a cell is too long")
        elif any(cell.strip() for cell in row):
            yield f"row {number}", _by_column(names, row)


def _by_column(names: list[str], row: list[str]) -> Mapping[str, object] | BadRow:
    values: dict[str, object] = {}
    fields: defaultdict[str, list[str]] = defaultdict(list)
    for at, cell in enumerate(row):
        column = names[at] if at < len(names) else ""
        if column in _KEYS:
            values[column] = cell
        elif column:
            fields[column.removeprefix("fields.")] += cell.split("\n")
        elif cell.strip():
            return BadRow(
                f"cell {at + 1} has no heading; quote a text that has the separator in it"
            )
    return values | {"fields": fields}


def _record(values: Mapping[str, object], fields: Fields) -> tuple[str, Record | None]:
    if unknown := sorted(values.keys() - {*_KEYS, "fields"}):
        raise BadRow(f"{unknown[0]!r} is none of {', '.join(_KEYS)} and fields")
    given = {key: _text(values.get(key), f"the {key}") for key in _KEYS}
    for key, limit in _MAX_BYTES.items():
        if len(given[key].encode()) > limit:
            raise BadRow(f"the {key} is over {limit:,} bytes")
    if not (id := given["id"]):
        raise BadRow("the id is empty")
    if (is_deleted := _ANSWERS.get(given["deleted"].lower())) is None:
        raise BadRow("deleted is neither true nor false")
    if is_deleted:
        return id, None
    if not (title := " ".join(given["title"].split())):
        raise BadRow("the title is empty")
    try:
        audience = _AUDIENCE.validate_python(given["audience"] or PUBLIC)
    except ValidationError:
        raise BadRow(f"{given['audience'][:60]!r} is not an audience's name, as staff is") from None
    own_fields = _fields(values.get("fields") or {}, fields)
    return id, Record(id, _link(given["url"]), title, given["text"], own_fields, audience)


def _text(value: object, what: str) -> str:
    """In lines that are trimmed and not empty."""
    if isinstance(value, dict | list):
        raise BadRow(f"{what} is not a text or a number")
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    lines = (" ".join(line.split()) for line in _CONTROLS.sub(" ", text).split("\n"))
    return unicodedata.normalize("NFC", "\n".join(filter(None, lines)))


def _link(text: str) -> str:
    page, mark, fragment = text.partition("#")
    link: str = join_url(cells.address(page), mark + fragment) if fragment else cells.address(page)
    if len(link) > urls.MAX_LENGTH:
        raise BadRow(f"the url is over {urls.MAX_LENGTH:,} characters")
    return link


def _fields(given: object, fields: Fields) -> tuple[tuple[str, tuple[str, ...]], ...]:
    if not isinstance(given, dict):
        raise BadRow('fields is not an object, such as {"floor": 2}')
    found = {}
    for name, value in given.items():
        if name not in fields:
            raise BadRow(_unknown(name, fields))
        texts = (
            _text(x, f"a value of {name}") for x in (value if type(value) is list else [value])
        )
        found[name] = tuple(dict.fromkeys(filter(None, texts)))
        if len(found[name]) > MAX_FIELD_VALUES:
            raise BadRow(f"{name} has over {MAX_FIELD_VALUES} values")
        for text in found[name]:
            _check_value(text, name, fields[name])
    if len(str(found).encode()) > _MAX_FIELDS_BYTES:
        raise BadRow(f"the fields are over {_MAX_FIELDS_BYTES:,} bytes")
    return tuple(sorted((name, texts) for name, texts in found.items() if texts))


def _check_value(text: str, name: str, field: FieldSettings) -> None:
    if len(text) > MAX_FIELD_TEXT:
        raise BadRow(f"a value of {name} is over {MAX_FIELD_TEXT} characters")
    if _FAILED_FORMULA.fullmatch(text):
        raise BadRow(f"{name} is {text}, from a formula that failed")
    value = field_values.read(text, field.type)
    if value is None:
        raise BadRow(f"{name} is {text!r}, which is not a clear {field.type}")
    if field_values.read(text, field.type, "de") not in (None, value):  # with a decimal comma
        raise BadRow(f"{name} is {text!r}, which can be read in two ways; leave the comma out")


def _unknown(name: str, fields: Fields) -> str:
    known = f" ({', '.join(fields)})" if fields else ""
    return (
        f"{name[:60]!r} is neither one of {', '.join(_KEYS)} nor a field in the settings{known};"
        " remove it, or define it under [fields]"
    )
