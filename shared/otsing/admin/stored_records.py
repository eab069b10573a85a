"""Reads the small JSON objects that the bucket holds: users, log entries and revisions."""

import json
from dataclasses import dataclass
from typing import TypeVar

from pydantic import TypeAdapter

from otsing.model.errors import NewerFormat
from otsing.storage import Bucket

T = TypeVar("T")


@dataclass(frozen=True)
class Damaged:
    """Stands for an object that cannot be read, as one that a power cut left half written."""

    key: str


def read(bucket: Bucket, key: str, kind: type[T], latest_format: int) -> T | Damaged | None:
    if (data := bucket.get(key)) is None:
        return None
    try:
        fields = json.loads(data)
        if fields["format"] > latest_format:
            raise NewerFormat(key, fields["format"])
        return TypeAdapter(kind).validate_python(fields)
    except (ValueError, TypeError, KeyError):
        return Damaged(key)
