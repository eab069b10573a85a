"""Language data that is slow to unpack, cached beside this module's bytecode.

The terms are those of bytecode: where the cache cannot be written, loading is only slower.
"""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_FOLDER = Path(__file__).parent / "__pycache__"


def load(name: str, unpack: Callable[[], T]) -> T:
    """The name must change whenever the data may, as with its library's version."""
    path = _FOLDER / f"{name}.pickle"
    with suppress(OSError, EOFError, pickle.UnpicklingError), path.open("rb") as file:
        cached: T = pickle.load(file)
        return cached
    data, partial = unpack(), path.with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        _FOLDER.mkdir(exist_ok=True)
        try:
            with partial.open("wb") as file:
                pickle.dump(data, file, protocol=5)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return data
