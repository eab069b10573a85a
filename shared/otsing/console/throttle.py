"""Slows failed sign-ins: after a few, each one doubles the wait for the next."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from otsing.model.clock import HOUR

FREE_FOR_A_NAME = 3
FREE_FOR_AN_ADDRESS = 20  # more, since behind a proxy all users share one
MAX_WAIT_SECONDS = 300

_FORGET_SECONDS = HOUR


class _Failures(NamedTuple):
    number: int = 0
    last_at: float = 0


class Throttle:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._lock = threading.Lock()
        self._failures: dict[str, _Failures] = {}

    def admit(self, name: str, address: str) -> float:
        """0 if the attempt may be made, or else the seconds to wait.

        It counts as failed until `forgive`, so that attempts made at once gain nothing.
        """
        now, allowances = self._now(), _allowances(name, address)
        with self._lock:
            self._failures = {
                key: each
                for key, each in self._failures.items()
                if now < each.last_at + _FORGET_SECONDS
            }
            old = {key: self._failures.get(key, _Failures()) for key in allowances}
            wait = max(_open_at(old[key], free) for key, free in allowances.items()) - now
            if wait > 0:
                return wait
            self._failures |= {key: _Failures(each.number + 1, now) for key, each in old.items()}
            return 0

    def forgive(self, name: str, address: str) -> None:
        with self._lock:
            for key in _allowances(name, address):
                self._failures.pop(key, None)


def _allowances(name: str, address: str) -> dict[str, int]:
    return {f"name {name}": FREE_FOR_A_NAME, f"address {address}": FREE_FOR_AN_ADDRESS}


def _open_at(failures: _Failures, free: int) -> float:
    if failures.number < free:
        return 0
    wait: int = min(2 << (failures.number - free), MAX_WAIT_SECONDS)
    return failures.last_at + wait
