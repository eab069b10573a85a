"""The embedded OpenSearch: one server for a data folder, started on demand and left running."""

import base64
import grp
import hashlib
import http.client
import json
import os
import pwd
import re
import secrets
import shutil
import socket
import subprocess
import time
import uuid
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from otsing.model.errors import IndexDown, OtsingError
from otsing.storage.embedded import disk
from otsing_local import opensearch_install

FOLDER = "opensearch"  # in a data folder

_START_SECONDS = 300
_REPORT_SECONDS = 4
_STOP_SECONDS = 30
_SKEW_SECONDS = 5  # between a process's start as the system has it and as we note it
_ROOT_HOMES = Path("/var/lib/otsing")
_SPARE_IDS = range(65533, 60000, -1)  # those below nobody's, which systems leave unused
_MAX_ALLOCATIONS = 5  # OpenSearch's own tries to open a shard
# What ends a server whose own state, and not an index's, is damaged.
_DAMAGE = re.compile(r"Corrupt\w+Exception|IndexFormatToo\w+|IndexNotFoundException|EOFException")


@dataclass(frozen=True)
class ServerRecord:
    """The file that names a folder's server. Calling it gives that server's URL."""

    path: Path

    def __call__(self) -> str:
        record = self.read()
        user = f"otsing:{record['password']}@" if record.get("password") else ""
        return f"http://{user}127.0.0.1:{record['port']}" if record else ""

    def read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.path.read_text()))
        except (FileNotFoundError, ValueError):
            return {}


class EmbeddedOpenSearch:
    def __init__(
        self,
        data: Path,
        say: Callable[[str], None] = lambda line: None,
        *,
        needs_password: bool = False,
    ) -> None:
        self._folder = data.resolve() / FOLDER
        self.address = ServerRecord(self._folder / "process.json")
        self._say, self._needs_password = say, needs_password
        self._own_pid = 0  # of the server that this object last started
        self._is_retired = False

    def url(self) -> str | None:
        """Where the server listens, if its process is alive."""
        return self.address() if self._process() else None

    def start(self) -> str:
        """Start the server unless it is running, and wait until it answers.

        If its files are damaged, it comes back with no index.
        """
        log = self._folder / "console.log"
        if not self._launch_and_wait() and _DAMAGE.search(log.read_text(errors="replace")):
            with self._lock():
                if not self._process():
                    self._say("A file of the embedded OpenSearch is damaged, so it starts anew.")
                    shutil.rmtree(self.home() / "data")
            self._launch_and_wait()
        if not self._process():
            raise OtsingError(f"The embedded OpenSearch did not start; {log} says why.")
        return self.address()

    def keep(self) -> None:
        """Start the server again if it has ended, and drop its index if that is damaged."""
        if self._process():
            self._is_ready()
        else:
            self.start()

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
            with self._lock():  # another thread may be starting one
                if self._own_pid == self.address.read().get("pid"):
                    self.stop()

    def need_room(self) -> None:
        """Raises unless the disk has room for the index to grow."""
        disk.make_private_folder(self._folder)
        home = self.home()
        disk.need_room(home if home.exists() else home.parent, opensearch_install.LEAST_FREE_BYTES)

    def home(self) -> Path:
        """Where the index lives: in the data folder, unless the server's user cannot get there."""
        # The token keeps a new data folder at an old one's path from inheriting its index.
        token = self._folder / "token"
        is_reachable = all(folder.stat().st_mode & 0o001 for folder in self._folder.parents[1:])
        if os.geteuid() != 0 or (is_reachable and not token.exists()):
            return self._folder / "home"
        if not token.exists():
            token.write_text(uuid.uuid4().hex)
        name = hashlib.sha256(f"{self._folder}{token.read_text()}".encode()).hexdigest()[:16]
        opensearch_install.make_reachable(_ROOT_HOMES)
        return _ROOT_HOMES / name

    def _lock(self) -> FileLock:
        return FileLock(self._folder / "process.lock")

    def _launch_and_wait(self) -> bool:
        """Returns whether the server answers, and not that it has ended."""
        disk.make_private_folder(self._folder)
        with self._lock():
            if self._is_retired:
                raise IndexDown("The command is ending, so OpenSearch is not started again.")
            if self._needs_password and not self.address.read().get("password"):
                self.stop()  # an earlier release has left it running
            if not self._process():
                self._spawn()
        began, reports = time.monotonic(), 0
        while not self._is_ready():
            if not self._process():
                return False
            if (waited := time.monotonic() - began) > _START_SECONDS:
                raise IndexDown("The embedded OpenSearch is still starting; try again later.")
            if waited // _REPORT_SECONDS > reports:
                reports = int(waited // _REPORT_SECONDS)
                self._say(f"Waiting for OpenSearch to start ({waited:.0f} s).")
            time.sleep(0.1)
        return True

    def _is_ready(self) -> bool:
        """Whether every index is open. If one never will be, all are deleted, to be rebuilt."""
        if self._ask("GET", "_cluster/health?wait_for_status=yellow&timeout=1s") is not None:
            return True
        if any(map(_is_lost, self._unassigned_shards())):
            self.need_room()  # a full disk fails shards too
            self._say("A file of the index is damaged, so the index is made anew.")
            self._ask("DELETE", "*")
        return False

    def _unassigned_shards(self) -> list[dict[str, Any]]:
        state = self._ask("GET", "_cluster/state/routing_nodes") or {}
        return list(state.get("routing_nodes", {}).get("unassigned", ()))

    def _ask(self, method: str, path: str) -> dict[str, Any] | None:
        """The answer, if it is a success."""
        record = self.address.read()
        with (
            suppress(OSError, http.client.HTTPException, KeyError, ValueError),
            closing(http.client.HTTPConnection("127.0.0.1", record["port"], timeout=10)) as server,
        ):
            headers = {"Authorization": _authorization(record.get("password", ""))}
            server.request(method, f"/{path}", headers=headers)
            if (answer := server.getresponse()).status == 200:
                return dict(json.load(answer))
        return None

    def _process(self) -> psutil.Process | None:
        """Our server, told by its command line from a stranger that got the same process id."""
        record = self.address.read()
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

    def _spawn(self) -> None:
        installed = opensearch_install.ensure(self._say, with_password=self._needs_password)
        home, name = self.home(), f"otsing-{uuid.uuid4().hex[:12]}"
        port = _free_port(self.address.read().get("port", 0))
        disk.make_private_folder(home)
        opensearch_install.configure(installed, home, port)
        # A new one each time, since whoever took the port meanwhile may have been sent the last.
        password = secrets.token_hex(16) if self._needs_password else ""
        as_user = self._hand_over(home) if os.geteuid() == 0 else {}
        self._say(f"Starting OpenSearch on port {port}. It stays running until `otsing stop`.")
        with (self._folder / "console.log").open("wb") as log:
            process = subprocess.Popen(
                [installed.launcher, f"-Enode.name={name}"],
                env=installed.environment(home)
                | {"OTSING_AUTHORIZATION": _authorization(password)},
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
        record |= {"folder": str(self._folder), "password": password}
        path = self.address.path
        disk.write_whole(path, json.dumps(record).encode(), path.with_suffix(".part"))

    def _hand_over(self, home: Path) -> dict[str, Any]:
        """OpenSearch refuses to run as root. Gives `home` to an id that no account has, since
        other services run as `nobody`. Returns Popen's arguments for that id.
        """
        taken = {user.pw_uid for user in pwd.getpwall()} | {x.gr_gid for x in grp.getgrall()}
        id = next(id for id in _SPARE_IDS if id not in taken)
        for path in [home, *home.rglob("*")]:
            os.lchown(path, id, id)
        if home.is_relative_to(self._folder):
            for folder in (self._folder, self._folder.parent):
                os.chown(folder, -1, id)
                folder.chmod(disk.PASSABLE)
        return {"user": id, "group": id, "extra_groups": []}


def _authorization(password: str) -> str:
    return "Basic " + base64.b64encode(f"otsing:{password}".encode()).decode()


def _is_lost(shard: dict[str, Any]) -> bool:
    why = shard["unassigned_info"]
    has_given_up = why.get("failed_attempts", 0) >= _MAX_ALLOCATIONS
    has_no_copy = why["allocation_status"] == "no_valid_shard_copy"
    return bool(shard["primary"] and (has_given_up or has_no_copy))


def _free_port(wanted: int) -> int:
    try:
        with socket.create_server(("127.0.0.1", wanted)) as listener:
            return int(listener.getsockname()[1])
    except OSError:
        if not wanted:
            raise
        return _free_port(0)
