"""When the pages of a crawl that is under way can be found."""

import json
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from urllib.error import HTTPError

import psutil

from tests.benchmarks.command import Otsing, family

_POLL_SECONDS = 0.1


def ask(otsing: Otsing, path: str, method: str = "GET") -> dict:
    """OpenSearch's answer about the installation's pages."""
    url = f"{otsing.opensearch_url}/{otsing.prefix}-pages/{path}"
    with urllib.request.urlopen(urllib.request.Request(url, method=method)) as answer:
        return json.load(answer)


def count(otsing: Otsing) -> int:
    try:
        return ask(otsing, "_count")["count"]
    except HTTPError:  # the index is yet to be made
        return 0


def writes(otsing: Otsing) -> int:
    """Of pages, since the server started."""
    return ask(otsing, "_stats/indexing")["_all"]["primaries"]["indexing"]["index_total"]


def seconds_until(otsing: Otsing, pages: int, *arguments) -> float:
    """Run a command until so many pages can be found."""
    with closing(_watch(otsing, *arguments)) as counts:
        for seconds, found in counts:
            if found >= pages:
                return seconds
    raise RuntimeError(f"The command ended with {count(otsing)} of {pages} pages.")


def to_its_end(otsing: Otsing, *arguments) -> tuple[int, float, float]:
    """Run a command. Gives its pages, the time until all could be found, and the whole time."""
    counts = list(_watch(otsing, *arguments))
    ended, pages = counts[-1]
    return pages, next(seconds for seconds, found in counts if found == pages), ended


def _watch(otsing: Otsing, *arguments) -> Iterator[tuple[float, int]]:
    """The seconds since the command's start and the pages that can be found, until its end."""
    started, has_ended = time.monotonic(), False
    with _running(otsing, *arguments) as process:
        while not has_ended:
            time.sleep(_POLL_SECONDS)
            has_ended, found = process.poll() is not None, count(otsing)
            yield time.monotonic() - started, found
    if process.returncode:
        raise RuntimeError(f"The command failed with {process.returncode}.")


@contextmanager
def _running(otsing: Otsing, *arguments):
    """No worker outlives the block, to take the processor from the next measurement."""
    with otsing.running(
        *arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            for member in family(process.pid) if process.poll() is None else ():
                with suppress(psutil.NoSuchProcess):
                    member.kill()
