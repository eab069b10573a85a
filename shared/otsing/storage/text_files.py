"""The one place where a file that a person saved becomes text."""

from pathlib import Path
from typing import NamedTuple

import chardet

from otsing.model.errors import OtsingError

# What editors and spreadsheets save: Unicode, or Windows' Western, Baltic or Cyrillic code page.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = ("cp1252", "cp1257", "cp1251")


class FileText(NamedTuple):
    text: str  # with no BOM, and with every line ending in "\n"
    assumed: str | None = None  # the code page, if it had to be guessed: no file says which it has


def read_text(path: Path, max_bytes: int) -> str:
    return decode(read_bytes(path, max_bytes), str(path)).text


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise OtsingError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > max_bytes:
        raise OtsingError(f"{path} is over the limit of {max_bytes:,} bytes; make it smaller.")
    return data


def decode(data: bytes, name: str, encoding: str | None = None) -> FileText:
    """`name` is the file's, for messages."""
    used = encoding or _guess(data, name)
    try:
        text = data.decode(used)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        fault = f"it is not in {encoding}" if encoding else "unknown encoding"
        raise OtsingError(f"{name}, line {line}: {fault}; save it as UTF-8.") from None
    except (LookupError, ValueError):
        raise OtsingError(f"{used!r} is not an encoding, such as utf-8 or cp1257.") from None
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    is_certain = encoding or used.lower().startswith("utf") or data.isascii()
    return FileText(text, None if is_certain else used)


def _guess(data: bytes, name: str) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_UNICODE + _CODE_PAGES)
    if found["encoding"] is None:
        raise OtsingError(f"{name} is not a text file; save it as plain text or CSV, in UTF-8.")
    return found["encoding"]
