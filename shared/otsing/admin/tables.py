"""A report's rows as JSON or CSV, written as they come."""

import codecs
import csv
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, BinaryIO, TextIO

from otsing.catalogue.spreadsheet import guarded

Record = Mapping[str, Any]


def write_json(records: Iterable[Record], file: TextIO) -> None:
    """A list, with one object on each line. It is ASCII, so that no terminal obeys a part of it."""
    before = "[\n"
    for record in records:
        file.write(before + json.dumps(record))
        before = ",\n"
    file.write("[]\n" if before == "[\n" else "\n]\n")


def write_csv(records: Iterable[Record], columns: Sequence[str], file: BinaryIO) -> None:
    """No cell is a formula in a spreadsheet. Excel reads UTF-8 only after a byte order mark."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
    writer.writerow(columns)
    writer.writerows([guarded(cell(record[name])) for name in columns] for record in records)


def cell(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key}: {each}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    return "" if value is None else str(value)


def one_link_a_row(broken_links: Iterable[Record]) -> Iterator[Record]:
    for broken in broken_links:
        for link in broken["linked_from"]:
            yield {**broken, "linked_from": link["url"], "link_text": link["text"]}
