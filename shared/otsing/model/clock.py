"""Time, as an argument."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

HOUR = 3600
DAY = 24 * HOUR

_SKEW_SECONDS = 60  # by which the clocks of two machines may differ


def is_future(noted: float, now: float) -> bool:
    """Whether the time of something that has happened was read from a clock that was fast."""
    return noted > now + _SKEW_SECONDS


@dataclass(frozen=True)
class Clock:
    now: Callable[[], float] = time.time
    sleep: Callable[[float], None] = time.sleep


@dataclass(frozen=True)
class Deadline:
    """When an invocation must stop taking on work, and hand the rest back."""

    clock: Clock
    at: float = math.inf

    @classmethod
    def after(cls, clock: Clock, seconds: float) -> "Deadline":
        return cls(clock, clock.now() + seconds)

    def has_passed(self) -> bool:
        return self.clock.now() >= self.at
