"""Installs OpenSearch and its JDK from conda-forge, once a machine, and configures a server."""

import json
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from otsing import extras
from otsing.model.errors import OtsingError

VERSION = "3.5.0"
LEAST_FREE_BYTES = 200 * 2**20  # with less, OpenSearch places no new index
_DEFAULT_HEAP = "1g"
# By default Java's optimising compiler takes half of a new server's CPU time, on cores that a
# crawl needs. With these it waits until code is far hotter, and inlines less of it.
_COMPILER_OPTIONS = (
    "-XX:Tier4InvocationThreshold=150000",
    "-XX:Tier4MinInvocationThreshold=20000",
    "-XX:Tier4CompileThreshold=400000",
    "-XX:Tier4BackEdgeThreshold=600000",
    "-XX:FreqInlineSize=120",
    "-XX:InlineSmallCode=1000",
    "-XX:MaxInlineLevel=9",
)


@dataclass(frozen=True)
class Installed:
    prefix: Path

    @property
    def distribution(self) -> Path:
        return self.prefix / "libexec" / "opensearch"

    @property
    def launcher(self) -> Path:
        return self.distribution / "bin" / "opensearch"

    def environment(self, home: Path) -> dict[str, str]:
        return {
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "OPENSEARCH_JAVA_HOME": str(self.prefix / "lib" / "jvm"),
            "OPENSEARCH_PATH_CONF": str(home / "config"),
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
        }


def ensure(say: Callable[[str], None]) -> Installed:
    cache = extras.cache_folder()
    make_reachable(cache)
    installed = Installed(cache / f"opensearch-{VERSION}")
    complete = installed.prefix / ".complete"
    with FileLock(cache / "install.lock"):
        if not complete.exists():
            say(f"Installing OpenSearch {VERSION} and its JDK in {cache} (once; about 360 MB).")
            extras.ensure(extras.CONDA, say)
            shutil.rmtree(installed.prefix, ignore_errors=True)
            umask = os.umask(0o022)  # another user may have to run it
            try:
                _install(installed.prefix, say)
                (installed.distribution / "plugins").mkdir(exist_ok=True)
            finally:
                os.umask(umask)
            complete.touch()
    return installed


def configure(installed: Installed, home: Path, port: int) -> None:
    """Write the configuration of a single node on loopback that keeps everything in `home`."""
    for name in ("config", "data", "logs", "tmp"):
        (home / name).mkdir(parents=True, exist_ok=True)
    shipped, config = installed.distribution / "config", home / "config"
    shutil.copyfile(shipped / "log4j2.properties", config / "log4j2.properties")

    # The shipped options write logs and dumps into the installation, which is shared.
    unwanted = re.compile(r"-Xm[sx]|logs/|HeapDump")
    options = (shipped / "jvm.options").read_text().splitlines()
    heap = os.environ.get("OTSING_OPENSEARCH_HEAP", _DEFAULT_HEAP)
    options = [line for line in options if not unwanted.search(line)]
    options += [*_COMPILER_OPTIONS, f"-Xms{heap}", f"-Xmx{heap}", ""]
    (config / "jvm.options").write_text("\n".join(options))

    watermark = "cluster.routing.allocation.disk.watermark"
    settings = {
        "cluster.name": "otsing",
        "discovery.type": "single-node",
        "network.host": "127.0.0.1",
        "http.port": port,
        "transport.port": 0,
        "path.data": str(home / "data"),
        "path.logs": str(home / "logs"),
        # In bytes: the default percentages lock the index on a large disk that has room.
        f"{watermark}.low": "300mb",
        f"{watermark}.high": f"{LEAST_FREE_BYTES}b",
        f"{watermark}.flood_stage": "100mb",
    }
    (config / "opensearch.yml").write_text(json.dumps(settings, indent=2))  # JSON is YAML


def make_reachable(folder: Path) -> None:
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o755)


def _install(prefix: Path, say: Callable[[str], None]) -> None:
    try:
        extras.from_conda([f"opensearch=={VERSION}"], prefix, say=say)
    except OtsingError as error:
        raise OtsingError(
            f"Cannot install OpenSearch from conda-forge ({error}); check the network,"
            " or set OTSING_OPENSEARCH_URL to use a server of your own."
        ) from error
