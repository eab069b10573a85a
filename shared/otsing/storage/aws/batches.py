"""Batch calls, which AWS answers with 200 even when it has left part of the work undone."""

import random
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from otsing.model.errors import OtsingError

_MAX_STALLS = 10  # calls in a row that get nothing done
_FIRST_PAUSE = 0.02
_LONGEST_PAUSE = 2.0

T = TypeVar("T")


def finish(work: Sequence[T], call: Callable[[Sequence[T]], Sequence[T]], service: str) -> None:
    """Give `call` what it hands back as undone, with growing pauses, until nothing is left."""
    stalls = 0
    while left := call(work):
        stalls = stalls + 1 if len(left) == len(work) else 0
        if stalls == _MAX_STALLS:
            raise OtsingError(f"{service} keeps turning work away; try again in a minute.")
        time.sleep(random.uniform(0, min(_FIRST_PAUSE * 2**stalls, _LONGEST_PAUSE)))
        work = left
