"""A clock on which waiting takes no time, with threads that take turns on it.

Each thread is a greenlet that runs until it sleeps, and then the one that is due first goes on. So
threads race as real ones do, at every wait, and an hour costs only the processor time used in it.
Other real threads, such as that of a site which an earlier test has served, keep to real time.
"""

import heapq
import itertools
import math
import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch
from weakref import WeakKeyDictionary

from greenlet import GreenletExit, getcurrent, greenlet

from otsing.model.clock import Clock


@dataclass
class Process:
    """Threads that share a processor, and that are killed together."""

    name: str = ""
    speed: float = math.inf  # its share of a processor
    measured: bool = False  # the processor time that its code really uses counts, too
    cpu_seconds: float = 0
    busy_until: float = 0
    killed: bool = False  # as after SIGKILL, `finally` gets nothing done: each wait raises

    def compute(self, seconds, now):
        self.cpu_seconds += seconds
        self.busy_until = max(self.busy_until, now) + seconds / self.speed


class LogicalTime:
    def __init__(self):
        self.now = time.time()
        self.clock = Clock(self._read, self.sleep)
        self.process = self._outside = Process()  # that of the thread at work
        self._main, self._real_thread = getcurrent(), threading.get_ident()
        self._due = []  # a heap of (time, number, thread, process)
        self._numbers = itertools.count()
        self._resumed_at = 0.0  # by the processor's clock

    def start(self, work, process=None):
        """Run `work` in a new thread. What it raises, the main thread's wait raises."""

        def run():
            work()
            self._account()

        self._wake(greenlet(run, self._main), process or self.process, self.now)

    def sleep(self, seconds):
        if self._is_elsewhere():
            time.sleep(seconds)
            return
        self._account()
        until = max(self.now, self.process.busy_until) + max(seconds, 0)
        if getcurrent() is not self._main:
            self._wake(getcurrent(), self.process, until)
            self._main.switch()
            return
        while self._due and self._due[0][0] <= until:
            self._run_next()
        self.now = max(self.now, until)

    def wait(self, future):
        if getcurrent() is self._main:
            while not future.done():
                self._run_next()
        elif not future.done():
            self._account()
            thread, process = getcurrent(), self.process
            future.add_done_callback(lambda _: self._wake(thread, process, self.now))
            self._main.switch()

    def lock(self):
        """For a `threading.Lock` that is held during a wait."""
        return _Lock(self)

    @contextmanager
    def in_thread_pools(self):
        pools = WeakKeyDictionary()
        real_submit, real_shutdown = ThreadPoolExecutor.submit, ThreadPoolExecutor.shutdown

        def submit(pool, task, /, *args, **kwargs):
            if self._is_elsewhere():
                return real_submit(pool, task, *args, **kwargs)
            if pool not in pools:
                pools[pool] = _Pool(self, pool._max_workers)
            return pools[pool].submit(lambda: task(*args, **kwargs))

        def shutdown(pool, wait=True, **options):
            if self._is_elsewhere():
                real_shutdown(pool, wait, **options)
                return
            for future in pools.pop(pool).futures if wait and pool in pools else ():
                self.wait(future)

        with patch.multiple(ThreadPoolExecutor, submit=submit, shutdown=shutdown):
            yield

    def _is_elsewhere(self):
        return threading.get_ident() != self._real_thread

    def _wake(self, thread, process, at):
        heapq.heappush(self._due, (at, next(self._numbers), thread, process))

    def _run_next(self):
        at, _, thread, self.process = heapq.heappop(self._due)
        self.now = max(self.now, at)
        self._resumed_at = time.thread_time() if self.process.measured else 0
        try:
            thread.throw() if self.process.killed else thread.switch()
        finally:
            self.process = self._outside

    def _account(self):
        if self.process.killed:
            raise GreenletExit
        if self.process.measured:
            self.process.compute(time.thread_time() - self._resumed_at, self.now)

    def _read(self):
        self.now += 1e-6  # no two readings of a real clock are equal either
        return self.now


class _Pool:
    def __init__(self, logical_time, size):
        self._time, self._spare = logical_time, size
        self._waiting = deque()
        self.futures = []

    def submit(self, task):
        self.futures.append(future := _Future(self._time))
        self._waiting.append((task, future))
        if self._spare:
            self._spare -= 1
            self._time.start(self._work)
        return future

    def _work(self):
        while self._waiting:
            task, future = self._waiting.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(task())
                except Exception as error:
                    future.set_exception(error)
        self._spare += 1


class _Future(Future):
    def __init__(self, logical_time):
        super().__init__()
        self._time = logical_time

    def result(self, timeout=None):
        self._time.wait(self)
        return super().result()

    def exception(self, timeout=None):
        self._time.wait(self)
        return super().exception()


class _Lock:
    def __init__(self, logical_time):
        self._time, self._held = logical_time, False

    def __enter__(self):
        while self._held:
            self._time.sleep(0.001)
        self._held = True

    def __exit__(self, *_):
        self._held = False
