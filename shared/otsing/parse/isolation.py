"""Runs a file's reader as a process of its own, so that a file which hangs, bloats or crashes a
library harms nothing. `run` is for the parent, and the rest for the reader."""

import json
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

_STARTED = b"started\n"  # printed once nothing but the file can make the reader fail
# The signals by which a file itself can end a reader. Others, such as SIGKILL, come from outside.
_AT_A_LIMIT = (signal.SIGXCPU, signal.SIGABRT, signal.SIGTRAP)  # the last two: out of memory
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE)


class ReaderOutput(NamedTuple):
    data: bytes
    hit_a_limit: bool  # on time or memory

    def records(self) -> list[dict[str, Any]]:
        """What the reader passed to `emit`, but for a line that it could not finish."""
        return [json.loads(line) for line in self.data.split(b"\n")[:-1]]


def command(module: str) -> tuple[str, ...]:
    return (sys.executable, "-P", "-m", module)


def run(reader: Sequence[str], file: bytes, cpu_seconds: int) -> ReaderOutput:
    """Raises if anything but the file stopped the reader."""
    done = subprocess.run(
        reader,
        input=file,
        capture_output=True,
        # Lambda adds its layers to sys.path, not to the environment.
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the command
        timeout=3 * cpu_seconds,  # the reader limits its CPU time, and the machine may be busy
    )
    by_the_file = not done.returncode or -done.returncode in _AT_A_LIMIT + _CRASHES
    if not (done.stdout.startswith(_STARTED) and by_the_file):
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildProcessError(f"The file's reader ended with status {done.returncode}. {cause}")
    return ReaderOutput(done.stdout.removeprefix(_STARTED), -done.returncode in _AT_A_LIMIT)


class Confined:
    """Gives the reader its file, under limits on CPU time and memory. Import libraries first."""

    def __init__(self, cpu_seconds: int, memory: int) -> None:
        self._seconds, self._memory = cpu_seconds, memory

    def __enter__(self) -> bytes:
        file = sys.stdin.buffer.read()
        _limit(resource.RLIMIT_CORE, 0, 0)
        # The soft limit sends SIGXCPU, which tells this end from a kill. The hard one kills.
        _limit(resource.RLIMIT_CPU, self._seconds, self._seconds + 5)
        self._memory_is_limited = _limit(resource.RLIMIT_AS, self._memory, self._memory)
        os.write(sys.stdout.fileno(), _STARTED)
        return file

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, MemoryError) and self._memory_is_limited:
            os.abort()  # as the libraries in C++ and Rust do


def emit(**record: object) -> None:
    print(json.dumps(record), flush=True)


def _limit(kind: int, soft: int, hard: int) -> bool:
    """Whether the system took the limit. macOS has none on memory, and a sandbox may refuse any."""
    try:
        resource.setrlimit(kind, (soft, hard))
    except (ValueError, OSError):
        return False
    return True
