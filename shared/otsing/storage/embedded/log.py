"""A log on files, one for each hour, named for the hour's first second."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from otsing.model.clock import HOUR
from otsing.storage.embedded import disk
from otsing.storage.log import LogChunk

_CHUNK_BYTES = 4_000_000
_BYTES_A_SECOND = 1_000_000  # more than a process logs


class FileLog:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._checked_at: int | None = None
        disk.make_private(folder)

    def append(self, line: str, now: float) -> None:
        if int(now) != self._checked_at:  # once a second, since every search waits for this
            disk.need_room(self._folder.parent, _BYTES_A_SECOND)
            self._folder.mkdir(0o700, exist_ok=True)
            self._checked_at = int(now)
        # One write in append mode, so the lines of several processes never mix.
        name = f"{self._folder}/{int(now // HOUR * HOUR)}.log"
        handle = os.open(name, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(handle, f"{line}\n".encode())
        finally:
            os.close(handle)

    def read(self, since: float) -> Iterator[LogChunk]:
        for start, path in self._files():
            if start + HOUR > since:
                with suppress(FileNotFoundError), path.open("rb") as file:  # just discarded
                    while lines := file.read(_CHUNK_BYTES) + file.readline():
                        yield LogChunk(lines, start)

    def discard(self, before: float) -> None:
        for start, path in self._files():
            if start + HOUR <= before:
                path.unlink(missing_ok=True)

    erase = discard

    def _files(self) -> list[tuple[int, Path]]:
        paths = self._folder.glob("*.log")
        return sorted((int(path.stem), path) for path in paths if path.stem.isdecimal())
