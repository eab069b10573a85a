"""Files that an operation writes for the operator."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from otsing.model.errors import OtsingError
from otsing.storage import scratch


@contextmanager
def whole_or_not_at_all(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file whose writing fails must not look like a small one, nor replace an earlier one."""
    if not path.parent.is_dir():
        raise OtsingError(f"Cannot write {path}: there is no folder {path.parent}. Make it.")
    if path.exists() and not path.is_file():
        raise OtsingError(f"{path} is not a plain file; name one, or - for standard output.")
    target = path.resolve()
    with scratch.folder(target.parent) as folder:
        draft = folder / target.name
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
