"""Runs commands as a user would, and measures them."""

import json
import os
import resource
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from otsing.connections import Connections, embedded


@dataclass(frozen=True)
class Measured:
    seconds: float  # from start to exit, the interpreter's start included
    cpu_seconds: float  # of the process and the children that it waited for
    peak_bytes: int  # of the process and its children together; shared memory counts once
    output: str


def measure(command, *, env=None, cwd=None, interrupt_when=None, sample_seconds=1.0) -> Measured:
    """Run a command to its end, or until `interrupt_when()` says to stop it.

    Each look at its memory takes some 15 ms of the processor from it.
    """
    cpu, peak, interrupted = _children_cpu(), 0, False
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.monotonic()
        with _running(command, env=env, cwd=cwd, stdout=output, stderr=errors) as process:
            while process.poll() is None:
                peak = max(peak, memory(process.pid))
                if interrupt_when and not interrupted and interrupt_when():
                    process.terminate()  # in a background job, Ctrl-C would be ignored
                    interrupted = True
                with suppress(subprocess.TimeoutExpired):
                    process.wait(sample_seconds)
        seconds = time.monotonic() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode and not interrupted:
            raise RuntimeError(f"{' '.join(map(str, command[:4]))}: {errors.read()[-2000:]}")
        return Measured(seconds, _children_cpu() - cpu, peak, output.read())


class Otsing:
    """One installation, driven through the command line."""

    def __init__(self, folder: Path, opensearch_url: str, prefix: str, settings: str) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.prefix = prefix
        self.opensearch_url = opensearch_url
        (folder / "otsing.toml").write_text(settings)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("OTSING_")} | {
            "OTSING_DATA": str(self.data),
            "OTSING_OPENSEARCH_URL": opensearch_url,
            "OTSING_INDEX": prefix,
        }

    def run(self, *arguments, interrupt_when=None) -> Measured:
        return measure(
            _otsing(*arguments), env=self.env, cwd=self.folder, interrupt_when=interrupt_when
        )

    def status(self) -> dict:
        return json.loads(self.run("status", "--json").output)

    def connections(self) -> Connections:
        return embedded(self.data, self.opensearch_url, self.prefix)

    def add_user(self, name: str, password: str, role: str) -> None:
        command = _otsing("users", "add", name, "--role", role, "--password-stdin", "--replace")
        options = {"env": self.env, "cwd": self.folder, "capture_output": True}
        subprocess.run(command, input=password.encode(), check=True, **options)

    def running(self, *arguments, **options):
        """A context with the command's process, which is ended on leaving it."""
        return _running(_otsing(*arguments), env=self.env, cwd=self.folder, **options)

    @contextmanager
    def serving(self, command: str = "serve", *flags):
        """`otsing serve` or `console`; yields its address, with no slash at the end."""
        port = free_port()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with self.running(command, *flags, "--port", port, **quiet) as process:
            wait_for_port(process, "127.0.0.1", port)
            yield f"http://127.0.0.1:{port}"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for_port(process: subprocess.Popen, host: str, port: int) -> None:
    while process.poll() is None:
        with suppress(ConnectionRefusedError), socket.create_connection((host, port)):
            return
        time.sleep(0.05)
    raise RuntimeError(f"{process.args} ended before it listened")


def _otsing(*arguments) -> list[str]:
    return [sys.executable, "-m", "otsing_cli", *map(str, arguments)]


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def family(pid: int) -> list[psutil.Process]:
    """A process and all its descendants."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    return []


def cpu_seconds(processes: list[psutil.Process]) -> float:
    """With that of the children that they have waited for."""
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def memory(pid: int) -> int:
    total = 0
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total
