"""Installs OpenSearch and its JDK from conda-forge, once a machine, and configures a server."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from otsing import extras
from otsing.model.errors import OtsingError

VERSION = "3.5.0"
JDK_VERSION = "25"  # it has long-term support; conda-forge would give any from 21 on
LEAST_FREE_BYTES = 200 * 2**20  # with less, OpenSearch places no new index
_PLUGIN = Path(__file__).with_name("PasswordPlugin.java")
_PLUGIN_DESCRIPTOR = f"""name=password
description=Asks for a password
version=1
classname={_PLUGIN.stem}
java.version=21
opensearch.version={VERSION}
"""
_COMPLETE = ".complete"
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
    distribution: Path

    @property
    def launcher(self) -> Path:
        return self.distribution / "bin" / "opensearch"

    @property
    def jdk(self) -> Path:
        return self.prefix / "lib" / "jvm"

    def environment(self, home: Path) -> dict[str, str]:
        return {
            "PATH": os.defpath,
            "LANG": "C.UTF-8",
            "HOME": str(home / "tmp"),
            "OPENSEARCH_HOME": str(self.distribution),
            "OPENSEARCH_JAVA_HOME": str(self.jdk),
            "OPENSEARCH_PATH_CONF": str(home / "config"),
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
            # Not in jvm.options, where the launcher would split a path at its spaces.
            "JDK_JAVA_OPTIONS": shlex.quote(f"-Djava.io.tmpdir={home / 'tmp'}"),
        }


def find(*, with_password: bool) -> Installed | None:
    """It writes nothing, so a cache that is complete may be read-only."""
    wanted = _planned(with_password=with_password)
    marked = [wanted.prefix, wanted.distribution] if with_password else [wanted.prefix]
    return wanted if all((folder / _COMPLETE).exists() for folder in marked) else None


def ensure(say: Callable[[str], None], *, with_password: bool) -> Installed:
    if found := find(with_password=with_password):
        return found
    cache = extras.cache_folder()
    make_reachable(cache)
    plain, wanted = _planned(with_password=False), _planned(with_password=with_password)
    with FileLock(cache / "install.lock"):
        if not find(with_password=False):
            say(f"Installing OpenSearch {VERSION} and its JDK in {cache} (once; about 360 MB).")
            extras.ensure(extras.CONDA, say)
            with _making(plain.prefix):
                _install(plain.prefix, say)
                (plain.distribution / "plugins").mkdir(exist_ok=True)
        if not find(with_password=with_password):
            with _making(wanted.distribution):
                _add_password_plugin(plain, wanted.distribution)
    return wanted


def configure(installed: Installed, home: Path, port: int) -> None:
    """Write the configuration of a single node on loopback that keeps everything in `home`."""
    shutil.rmtree(home / "tmp", ignore_errors=True)  # a killed server's
    for name in ("config", "data", "logs", "tmp"):
        (home / name).mkdir(exist_ok=True)
    shipped, config = installed.distribution / "config", home / "config"
    shutil.copyfile(shipped / "log4j2.properties", config / "log4j2.properties")

    # The shipped options write logs and dumps into the installation, which is shared.
    unwanted = re.compile(r"-Xm[sx]|logs/|HeapDump|java.io.tmpdir")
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
        # By default the clock is read five times a second, and a search overruns its deadline.
        "thread_pool.estimated_time_interval": "0ms",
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


def _planned(*, with_password: bool) -> Installed:
    prefix = extras.cache_folder() / f"opensearch-{VERSION}"
    if not with_password:
        return Installed(prefix, prefix / "libexec" / "opensearch")
    digest = sha256(_PLUGIN.read_bytes()).hexdigest()[:16]
    return Installed(prefix, prefix / f"with-password-{digest}")


@contextmanager
def _making(folder: Path) -> Iterator[None]:
    """The block makes the folder anew, which then gets the mark of being complete."""
    shutil.rmtree(folder, ignore_errors=True)
    umask = os.umask(0o022)  # another user may have to run it
    try:
        yield
    finally:
        os.umask(umask)
    os.sync()  # or after a power cut the mark could vouch for half-written files
    (folder / _COMPLETE).touch()


def _add_password_plugin(plain: Installed, distribution: Path) -> None:
    """Make a distribution that shares all with the plain one but its plugins."""
    (plugin := distribution / "plugins" / "password").mkdir(parents=True)
    for name in ("agent", "bin", "config", "lib", "modules"):
        (distribution / name).symlink_to(os.path.relpath(plain.distribution / name, distribution))
    (plugin / "plugin-descriptor.properties").write_text(_PLUGIN_DESCRIPTOR)
    for tool, *arguments in (
        ("javac", "-proc:none", "-cp", "lib/*", "-d", "classes", str(_PLUGIN)),
        ("jar", "--create", "--file", str(plugin / "password.jar"), "-C", "classes", "."),
    ):
        command = [str(plain.jdk / "bin" / tool), *arguments]
        done = subprocess.run(command, cwd=distribution, capture_output=True, text=True)
        if done.returncode:
            raise OtsingError(f"Cannot build {_PLUGIN}: {' '.join(done.stderr.split())}")


def _install(prefix: Path, say: Callable[[str], None]) -> None:
    try:
        extras.from_conda([f"opensearch=={VERSION}", f"openjdk {JDK_VERSION}.*"], prefix, say=say)
    except OtsingError as error:
        raise OtsingError(
            f"Cannot install OpenSearch from conda-forge ({error}); check the network,"
            " or set OTSING_OPENSEARCH_URL to use a server of your own."
        ) from error


if __name__ == "__main__":  # for an image, which must install nothing once it runs
    ensure(extras.to_stderr, with_password=True)
