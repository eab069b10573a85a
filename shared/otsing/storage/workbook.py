"""The cells of an Excel workbook (.xlsx), as the text that Excel shows for them."""

import io
import warnings
import zipfile
from datetime import datetime, time

from otsing.model.errors import OtsingError

MAX_UNPACKED_BYTES = 300_000_000
MAX_COLUMNS = 100  # any further right are not read
MAX_SHEETS = 20
_MAX_ROWS = 1_048_576  # Excel's own limit

Sheet = list[list[str]]


def matches(data: bytes) -> bool:
    """Also true of an old or locked Excel file, which `sheets` then refuses by name."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheets(data: bytes, name: str) -> list[Sheet]:
    """The visible ones. A formula gives the value that was saved with it."""
    import openpyxl  # it is slow to load, and most catalogues are CSV

    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise OtsingError(f"{name} unpacks to over {MAX_UNPACKED_BYTES:,} bytes; split it.")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            found = []
            for sheet in book.worksheets[:MAX_SHEETS]:
                if sheet.sheet_state == "visible":
                    rows = sheet.iter_rows(1, _MAX_ROWS, 1, MAX_COLUMNS, values_only=True)
                    found.append([_texts(row) for row in rows])
            return found
    except OtsingError:
        raise
    except Exception:  # openpyxl passes on whatever its ZIP and XML readers raise
        raise OtsingError(
            f"{name} is damaged, locked or no .xlsx file; save it as .xlsx or as CSV."
        ) from None


def _texts(row: tuple[object, ...]) -> list[str]:
    filled = [at for at, value in enumerate(row, start=1) if value is not None]
    return [_text(value) for value in row[: max(filled, default=0)]]


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
