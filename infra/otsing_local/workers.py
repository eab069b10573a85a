"""Runs the index function in processes of its own, so that it has every core.

A worker reads one event a line and answers with one line. It ends when its input does.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import LifoQueue

from otsing.errors import STORE_FAILURES
from otsing.services import embedded
from otsing_local.invoke import Event, invoke

COUNT = max(2, min(4, os.cpu_count() or 2))


class WorkerDied(Exception):
    """The process ended in the middle of an event."""


class Workers:
    def __init__(self, folder: Path, opensearch_url: str, index_prefix: str) -> None:
        arguments = [str(folder.resolve()), opensearch_url, index_prefix]
        self._command = [sys.executable, "-P", "-m", __name__, *arguments]
        self._idle: LifoQueue[subprocess.Popen[str] | None] = LifoQueue()
        for _ in range(COUNT):
            self._idle.put(None)

    def warm_up(self) -> None:
        for process in [self._idle.get() for _ in range(COUNT)]:
            self._idle.put(process or self._start())

    def index(self, event: Event, publish_delay: float) -> Event:
        process = self._idle.get()
        try:
            process = process if process and process.poll() is None else self._start()
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                print(json.dumps([event, publish_delay]), file=process.stdin, flush=True)
            if not (line := process.stdout.readline()).endswith("\n"):
                raise WorkerDied(f"An indexing process ended with status {process.wait()}.")
        finally:
            self._idle.put(process)
        answer: Event = json.loads(line)
        if "storeFailure" in answer:
            raise OSError(answer["storeFailure"])
        return answer

    def close(self) -> None:
        for process in filter(None, [self._idle.get() for _ in range(COUNT)]):
            process.communicate()

    def _start(self) -> subprocess.Popen[str]:
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C is for the command; a worker follows when it exits
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )


def _serve(folder: str, opensearch_url: str, index_prefix: str) -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    services = embedded(Path(folder), opensearch_url, index_prefix)
    import_module("otsing_functions.index")  # now, while the first pages are fetched
    for line in sys.stdin:
        event, publish_delay = json.loads(line)
        try:
            answer = invoke("index", event, services, publish_delay=publish_delay)
        except STORE_FAILURES as error:
            answer = {"storeFailure": getattr(error, "strerror", None) or str(error)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    # If the command was killed, its last line may be cut short, and nobody reads our answer.
    with suppress(BrokenPipeError, json.JSONDecodeError, *STORE_FAILURES):
        _serve(*sys.argv[1:])
    os._exit(0)
