"""The one place where a file that a person saved becomes text."""

from pathlib import Path

import chardet

from otsing.model.errors import OtsingError

# What editors and spreadsheets save: Unicode, or Windows' Western, Baltic or Cyrillic code page.
_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "cp1257",
    "cp1251",
)


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text, with no BOM and with every line ending in "\\n"."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise OtsingError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(data) > max_bytes:
        raise OtsingError(f"{path} is over the limit of {max_bytes:,} bytes; make it smaller.")
    encoding = chardet.detect(data, max_bytes=max_bytes, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise OtsingError(f"{path} is not a text file; save it as plain text or CSV, in UTF-8.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise OtsingError(f"{path}, line {line}: unknown encoding; save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
