"""Taking many things a few at a time. Python 3.11 has no `itertools.batched`."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """No item is read before its chunk is asked for."""
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk
