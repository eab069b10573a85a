"""A bucket on files, which announces changed pages as S3 does."""

import errno
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote_plus

from otsing.model.messages import Message
from otsing.storage import PAGES_PREFIX, Queue

# Writing stops short of a full disk, on which SQLite could not even be opened for a search.
_RESERVE_BYTES = 50_000_000
_RESERVE_SHARE = 0.1  # of a disk so small that this is less


def need_room(folder: Path, size: float) -> None:
    if (free := shutil.disk_usage(folder).free) < size:
        cause = f"The disk is full ({free / 1e6:,.0f} MB of space left, {size / 1e6:,.0f} needed)"
        raise OSError(errno.ENOSPC, cause, str(folder))


class FileBucket:
    def __init__(self, root: Path, events: Queue) -> None:
        self._root = root.resolve()
        self._drafts = self._root.with_name(f"{root.name}.drafts")
        self._events = events
        self._root.mkdir(parents=True, exist_ok=True)
        self._drafts.mkdir(exist_ok=True)
        self._reserve = min(_RESERVE_BYTES, shutil.disk_usage(self._root).total * _RESERVE_SHARE)

    def put(self, key: str, data: bytes) -> None:
        need_room(self._root, self._reserve + len(data))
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
