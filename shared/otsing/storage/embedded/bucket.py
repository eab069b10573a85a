"""A bucket on files, which announces changed pages as S3 does."""

import json
import os
import uuid
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote_plus

from otsing.model.messages import Message
from otsing.storage import PAGES_PREFIX, Queue


class FileBucket:
    def __init__(self, root: Path, events: Queue) -> None:
        self._root = root.resolve()
        self._drafts = self._root.with_name(f"{root.name}.drafts")
        self._events = events
        self._root.mkdir(parents=True, exist_ok=True)
        self._drafts.mkdir(exist_ok=True)

    def put(self, key: str, data: bytes) -> None:
        path = self._root / key
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._drafts / uuid.uuid4().hex
        try:
            draft.write_bytes(data)
            draft.replace(path)
        except OSError:
            draft.unlink(missing_ok=True)
            raise
        self._announce("ObjectCreated:Put", key)

    def get(self, key: str) -> bytes | None:
        try:
            return (self._root / key).read_bytes()
        except FileNotFoundError:
            return None

    def delete(self, key: str) -> None:
        (self._root / key).unlink(missing_ok=True)
        self._announce("ObjectRemoved:Delete", key)

    def keys(self, prefix: str, *, after: str = "", limit: int) -> list[str]:
        return list(islice(self._walk("", prefix, after), limit))

    def uri(self, key: str) -> str:
        return f"{self._root}/{key}"

    def _walk(self, folder: str, prefix: str, after: str) -> Iterator[str]:
        try:
            with os.scandir(self._root / folder) as entries:
                names = sorted(folder + entry.name + "/" * entry.is_dir() for entry in entries)
        except FileNotFoundError:
            return  # link analysis has just dropped it
        for name in names:
            if not name.endswith("/"):
                if name > after and name.startswith(prefix):
                    yield name
            elif (name.startswith(prefix) or prefix.startswith(name)) and (
                name > after or after.startswith(name)
            ):
                yield from self._walk(name, prefix, after)

    def _announce(self, event: str, key: str) -> None:
        if key.startswith(PAGES_PREFIX):
            s3 = {"bucket": {"name": self._root.name}, "object": {"key": quote_plus(key, safe="/")}}
            record = {"eventSource": "aws:s3", "eventName": event, "s3": s3}
            self._events.send([Message(json.dumps({"Records": [record]}))])
