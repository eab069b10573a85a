"""Answers that the browser saves as CSV files."""

from collections.abc import Iterable, Sequence
from tempfile import TemporaryFile
from typing import BinaryIO

from flask import Response, send_file

from otsing.admin.tables import Record, write_csv


def report(name: str, records: Iterable[Record], columns: Sequence[str]) -> Response:
    """Through a temporary file, since a report may have a million rows."""
    file = TemporaryFile()  # noqa: SIM115 (the server closes it once it is sent)
    write_csv(records, columns, file)
    file.seek(0)
    return attachment(name, file)


def attachment(name: str, file: BinaryIO) -> Response:
    return send_file(file, "text/csv", as_attachment=True, download_name=f"{name}.csv")
