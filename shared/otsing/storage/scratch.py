"""Temporary folders that do not outlast a killed command: whoever makes the next removes them."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

PREFIX = ".otsing-scratch-"


@contextmanager
def folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty folder for its owner alone, in `parent` or else the system's temporary folder."""
    parent = parent or Path(tempfile.gettempdir())
    sweep(parent)
    with ExitStack() as stack:
        while True:
            path = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
            with suppress(FileNotFoundError):  # another's sweep took it before it was locked
                stack.enter_context(locked(path, fcntl.LOCK_SH))
                if path.exists():
                    break
        stack.callback(shutil.rmtree, path, ignore_errors=True)
        yield path


def sweep(parent: Path) -> None:
    """Remove the folders whose lock is free. The system frees it when its process ends."""
    for path in parent.glob(f"{PREFIX}*"):
        with suppress(OSError), locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB):
            shutil.rmtree(path)


@contextmanager
def locked(path: Path, how: int) -> Iterator[None]:
    """Hold a folder's lock. `how` is as `fcntl.flock` takes it."""
    handle = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(handle, how)
        yield
    finally:
        os.close(handle)
