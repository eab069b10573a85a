"""A log on files, one for each hour, named for the hour's first second."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from otsing.model.clock import HOUR
from otsing.storage.embedded import disk
from otsing.storage.log import LogChunk

_CHUNK_BYTES = 4_000_000


class FileLog:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        disk.make_private(folder)

    def append(self, line: str, now: float) -> None:
        disk.need_room(self._folder.parent, len(line))
        self._folder.mkdir(0o700, exist_ok=True)
        # One unbuffered write in append mode, so the lines of several processes never mix.
        with (self._folder / f"{int(now // HOUR * HOUR)}.log").open("ab", buffering=0) as file:
            file.write(f"{line}\n".encode())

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
