"""The embedded OpenSearch: one server for a data folder, started on demand and left running."""

import hashlib
import http.client
import json
import os
import pwd
import socket
import subprocess
import time
import uuid
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from otsing.model.errors import IndexDown, OtsingError
from otsing.storage.embedded.bucket import need_room
from otsing_local import opensearch_install

_START_SECONDS = 300
_REPORT_SECONDS = 4
_STOP_SECONDS = 30
_SKEW_SECONDS = 5  # between a process's start as the system has it and as we note it
_ROOT_HOMES = Path("/var/lib/otsing")
_UNPRIVILEGED = "nobody"


class EmbeddedOpenSearch:
    def __init__(self, data: Path, say: Callable[[str], None] = lambda line: None) -> None:
        self._folder = data.resolve() / "opensearch"
        self._record = self._folder / "process.json"
        self._say = say
        self._own_pid = 0  # of the server that this object last started
        self._is_retired = False

    def url(self) -> str | None:
        """Where the server listens, if its process is alive."""
        return f"http://127.0.0.1:{self._recorded()['port']}" if self._process() else None

    def launch(self) -> str:
        """Start the server unless it is running, without waiting for it to answer."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "process.lock"):
            if self._is_retired:
                raise IndexDown("The command is ending, so OpenSearch is not started again.")
            return self.url() or self._spawn()

    def start(self) -> str:
        """Start the server unless it is running, and wait until it answers."""
        url = self.launch()
        began, reports = time.monotonic(), 0
        while not _answers(self._recorded()["port"]):
            waited = time.monotonic() - began
            if waited // _REPORT_SECONDS > reports:
                reports = int(waited // _REPORT_SECONDS)
                self._say(f"Waiting for OpenSearch to start ({waited:.0f} s).")
            if not self._process() or waited > _START_SECONDS:
                log = self._folder / "console.log"
                raise OtsingError(f"The embedded OpenSearch did not start; {log} says why.")
            time.sleep(0.1)
        return url

    def stop(self) -> bool:
        """Stop the server. Returns whether it was running."""
        process = self._process()
        if not process:
            return False
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            deadline = time.monotonic() + _STOP_SECONDS
            while self._process():
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.1)
        return True

    def retire(self) -> None:
        """Stop the server if this object started it, and start none again."""
        self._is_retired = True
        if self._folder.exists():
            with FileLock(self._folder / "process.lock"):  # another thread may be starting one
                if self._own_pid == self._recorded().get("pid"):
                    self.stop()

    def need_room(self) -> None:
        """Raises unless the disk has room for the index to grow."""
        self._folder.mkdir(parents=True, exist_ok=True)
        home = self.home()
        need_room(home if home.exists() else home.parent, opensearch_install.LEAST_FREE_BYTES)

    def home(self) -> Path:
        """Where the index lives: in the data folder, unless the server's user cannot get there."""
        parents = [self._folder, *self._folder.parents]
        if os.geteuid() != 0 or all(folder.stat().st_mode & 0o001 for folder in parents):
            return self._folder / "home"
        # The token keeps a new data folder at an old one's path from inheriting its index.
        token = self._folder / "token"
        if not token.exists():
            token.write_text(uuid.uuid4().hex)
        name = hashlib.sha256(f"{self._folder}{token.read_text()}".encode()).hexdigest()[:16]
        opensearch_install.make_reachable(_ROOT_HOMES)
        return _ROOT_HOMES / name

    def _recorded(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._record.read_text()))
        except (FileNotFoundError, ValueError):
            return {}

    def _process(self) -> psutil.Process | None:
        """Our server, told by its command line from a stranger that got the same process id."""
        record = self._recorded()
        if record.get("folder") != str(self._folder):
            return None
        with suppress(psutil.Error):
            process = psutil.Process(record["pid"])
            words = process.cmdline()  # none during an exec, as when the launcher turns into Java
            starting = not words and abs(process.create_time() - record["started"]) < _SKEW_SECONDS
            marked = f"-Enode.name={record['name']}" in words
            if process.status() != psutil.STATUS_ZOMBIE and (marked or starting):
                return process
        return None

    def _spawn(self) -> str:
        installed = opensearch_install.ensure(self._say)
        home, name = self.home(), f"otsing-{uuid.uuid4().hex[:12]}"
        # The old port is kept if it is free, so commands that are running find the new server.
        port = _free_port(self._recorded().get("port", 0))
        opensearch_install.configure(installed, home, port)
        as_user: dict[str, Any] = {}
        if os.geteuid() == 0:  # OpenSearch refuses to run as root
            user = pwd.getpwnam(_UNPRIVILEGED)
            as_user = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in [home, *home.rglob("*")]:
                os.lchown(path, user.pw_uid, user.pw_gid)
        self._say(f"Starting OpenSearch on port {port}. It stays running until `otsing stop`.")
        with (self._folder / "console.log").open("wb") as log:
            process = subprocess.Popen(
                [installed.launcher, f"-Enode.name={name}"],
                env=installed.environment(home),
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **as_user,
            )
        process.returncode = 0  # it is meant to outlive us, so Popen need not warn that it runs
        self._own_pid = process.pid
        record = {"pid": process.pid, "name": name, "port": port, "started": time.time()}
        self._record.write_text(json.dumps(record | {"folder": str(self._folder)}))
        return f"http://127.0.0.1:{port}"


def _free_port(wanted: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted)) as listener:
            return int(listener.getsockname()[1])
    except OSError:
        if not wanted:
            raise
        return _free_port(0)


def _answers(port: int) -> bool:
    with (
        suppress(OSError, http.client.HTTPException),
        closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as connection,
    ):
        connection.request("GET", "/_cluster/health?wait_for_status=yellow&timeout=2s")
        return connection.getresponse().status == 200
    return False
