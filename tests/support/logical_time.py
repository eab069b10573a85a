"""A clock on which waiting takes no time, even in thread pools."""

import heapq
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from unittest.mock import patch
from weakref import WeakKeyDictionary

from otsing.model.clock import Clock


class LogicalTime:
    def __init__(self):
        self.now = time.time()
        self.clock = Clock(self._read, self.sleep)

    def sleep(self, seconds):
        self.now += max(seconds, 0)

    def reach(self, moment):
        self.now = max(self.now, moment)

    @contextmanager
    def in_thread_pools(self):
        """Pools run each task at once, and the clock reads as if they had run side by side."""
        workers = WeakKeyDictionary()  # when each of a pool's workers is free

        def submit(pool, task, /, *args, **kwargs):
            free = workers.setdefault(pool, [0.0] * pool._max_workers)
            submitted, future = self.now, _Finished(self)
            self.reach(free[0])
            try:
                future.set_result(task(*args, **kwargs))
            except Exception as error:
                future.set_exception(error)
            heapq.heapreplace(free, self.now)
            future.ended, self.now = self.now, submitted
            return future

        def shutdown(pool, wait=True, **_):
            self.reach(max(workers.get(pool, [0.0])))

        with patch.multiple(ThreadPoolExecutor, submit=submit, shutdown=shutdown):
            yield

    def _read(self):
        self.now += 1e-5  # no two readings of a real clock are equal either
        return self.now


class _Finished(Future):
    def __init__(self, logical_time):
        super().__init__()
        self._time = logical_time
        self.ended = 0.0

    def result(self, timeout=None):
        self._time.reach(self.ended)
        return super().result()
