"""The one place where a file that a person saved becomes text. Its encoding is never guessed."""

import csv
import io
from pathlib import Path

from w3lib.encoding import read_bom

from otsing.model.errors import OtsingError
from otsing.storage import workbook


class NotUtf8(OtsingError):
    """A file has no byte order mark, no encoding was named for it, and it is not UTF-8."""

    def __init__(self, name: str, line: int) -> None:
        self.problem = f"{name}, line {line}: this is not UTF-8"
        super().__init__(
            f"{self.problem}; save the file as UTF-8 or .xlsx, or name its encoding, such as"
            " --encoding cp1257 (Baltic), cp1252 (Western), cp1250 (Central European) or cp1251"
            " (Cyrillic)."
        )


def read_text(path: Path, max_bytes: int, encoding: str | None = None) -> str:
    """A workbook gives its first sheet that is not empty, with tabs between the cells."""
    data = read_bytes(path, max_bytes)
    if not workbook.matches(data):
        return decode(data, str(path), encoding)
    text = io.StringIO()
    rows = next((sheet for sheet in workbook.sheets(data, str(path)) if any(sheet)), [])
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(
        [" ".join(cell.split()) for cell in row] for row in rows
    )
    return text.getvalue()


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise OtsingError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > max_bytes:
        raise OtsingError(f"{path} is over the limit of {max_bytes:,} bytes; make it smaller.")
    return data


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """By its byte order mark, or else `encoding`, or else as UTF-8. Every line ends in "\\n".

    `name` is the file's, for messages.
    """
    declared = read_bom(data)[0] or encoding
    try:
        text = data.decode(declared or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if not declared:
            raise NotUtf8(name, line) from None
        raise OtsingError(
            f"{name}, line {line}: it is not in {declared}; save it as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise OtsingError(f"{encoding!r} is not an encoding, such as utf-8 or cp1257.") from None
    if "\0" in text:  # as UTF-16 without its mark has, which also passes for UTF-8
        raise OtsingError(f"{name} is not a text file in {declared or 'UTF-8'}; save it as UTF-8.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
