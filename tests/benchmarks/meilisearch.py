"""Meilisearch from conda-forge, as a peer: on loopback, with its analytics off."""

import json
import subprocess
import time
from collections.abc import Iterable
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

from otsing.extras import from_conda
from tests.benchmarks.command import free_port, wait_for_port
from tests.benchmarks.frame import say

_INDEX = "/indexes/pages"
SEARCH_PATH = f"{_INDEX}/search"


@contextmanager
def running(prefix: Path, data: Path):
    """Yields its address. It is installed in `prefix` if need be."""
    if not (program := prefix / "bin" / "meilisearch").exists():
        from_conda(["meilisearch"], prefix, say=say)
    data.mkdir(exist_ok=True)
    address = f"127.0.0.1:{(port := free_port())}"
    command = [program, "--no-analytics", "--http-addr", address, "--log-level", "ERROR"]
    command += ["--http-payload-size-limit", "4GB"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=data, **quiet) as process:
        try:
            wait_for_port(process, "127.0.0.1", port)
            yield f"http://{address}"
        finally:
            process.terminate()


def load(url: str, documents: Iterable[dict]) -> None:
    """Returns when they can be searched."""
    settings = json.dumps({"searchableAttributes": ["title", "text"]}).encode()
    _finish(url, "PATCH", f"{_INDEX}/settings", settings, "application/json")
    lines = b"\n".join(json.dumps(each).encode() for each in documents)
    _finish(url, "POST", f"{_INDEX}/documents?primaryKey=id", lines, "application/x-ndjson")


def query(text: str) -> dict:
    return {
        "q": text,
        "limit": 20,
        "attributesToRetrieve": ["url", "title"],
        "attributesToCrop": ["text"],
        "cropLength": 30,
        "attributesToHighlight": ["text"],
    }


def _finish(url: str, method: str, path: str, body: bytes, media_type: str) -> None:
    with urlopen(Request(url + path, body, {"Content-Type": media_type}, method=method)) as sent:
        number = json.load(sent)["taskUid"]
    while True:
        with urlopen(f"{url}/tasks/{number}") as response:
            task = json.load(response)
        if task["status"] == "succeeded":
            return
        if task["status"] not in ("enqueued", "processing"):
            raise RuntimeError(f"Meilisearch could not load the pages: {task['error']}")
        time.sleep(0.5)
