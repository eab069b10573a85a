"""Large libraries that few commands need, installed on first use.

Each group is an extra in pyproject.toml, so `pip install '.[all]'` installs them up front instead.
Otherwise they go into the cache folder, at the versions in pins.txt. The environment that Otsing
runs in is never changed: it may be read-only, or managed by another tool.
"""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from otsing.model.errors import OtsingError

Say = Callable[[str], None]

_PINS = Path(__file__).with_name("pins.txt")  # a link to infra/pins.txt, which a wheel copies
_AMAZON_LINUX = {"__glibc": "2.34", "__linux": "5.10", "__unix": "0"}  # as conda describes it


@dataclass(frozen=True)
class Extra:
    name: str  # in pyproject.toml
    purpose: str
    distributions: tuple[str, ...]


AWS = Extra("aws", "working with AWS", ("boto3",))
EVALUATION = Extra("evaluation", "evaluation", ("ir-measures",))
PLOTS = Extra("plots", "drawing plots", ("matplotlib",))
CONDA = Extra("conda", "installing programs from conda-forge", ("py-rattler",))
SEMANTIC = Extra(
    "semantic",
    "semantic search",
    ("huggingface-hub", "ml-dtypes", "onnx", "onnxruntime", "safetensors", "tokenizers"),
)


def to_stderr(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def cache_folder() -> Path:
    """Where all that Otsing downloads is kept, for every data folder of this user."""
    if named := os.environ.get("OTSING_CACHE"):
        return Path(named).resolve()
    if os.geteuid() == 0:  # OpenSearch runs as another user, who cannot enter root's home
        return Path("/var/cache/otsing")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "otsing"


def activate(extra: Extra) -> bool:
    """Make the extra importable if that takes no download, and say whether it is."""
    if all(map(_is_installed, extra.distributions)):
        return True
    if not (folder := _folder(extra)).is_dir():
        return False
    sys.path.append(str(folder))
    importlib.invalidate_caches()
    return True


def ensure(extra: Extra, say: Say = to_stderr) -> None:
    """Make the extra importable, installing it first if need be."""
    if activate(extra):
        return
    folder = _folder(extra)
    if not (cache := cache_folder()).exists():
        cache.mkdir(parents=True, exist_ok=True)
        cache.chmod(0o755)  # whatever the umask, since OpenSearch's user must enter it
    with FileLock(folder.parent / f"{extra.name}.lock"):
        if not folder.is_dir():  # or another process installed it while this one waited
            names = ", ".join(extra.distributions)
            say(f"Installing {names} for {extra.purpose} in {folder.parent} (once).")
            _install(extra, folder)
    activate(extra)


def from_conda(
    packages: Sequence[str], prefix: Path, *, platform: str | None = None, say: Say = to_stderr
) -> None:
    """Install programs from conda-forge into a folder, for this machine or for a Linux `platform`.

    The OtsingError names only the cause, so that the caller can add its own remedy.
    """
    ensure(CONDA, say)
    import asyncio

    import rattler

    target = rattler.Subdir(platform) if platform else rattler.Subdir.current()

    async def install(cache: Path) -> None:
        build = rattler.BuildString("0")
        linux = [
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), build
            )
            for name, version in _AMAZON_LINUX.items()
        ]
        records = await rattler.solve(
            ["conda-forge"],
            list(packages),
            platforms=[target, "noarch"],
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=linux if platform else rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=cache, platform=target, show_progress=False
        )

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=prefix.parent) as cache:  # on the same disk, for hard links
        try:
            asyncio.run(install(Path(cache)))
        except Exception as error:  # rattler's exceptions have no base of their own
            raise OtsingError(str(error).partition("\n")[0]) from error


def _is_installed(distribution: str) -> bool:
    return any(metadata.distributions(name=distribution))


def _folder(extra: Extra) -> Path:
    """A folder holds only what its environment lacked, so it is named for that environment too."""
    state = [*extra.distributions, *_constraints()]
    digest = sha256("\n".join(state).encode()).hexdigest()[:12]
    platform = f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"
    return cache_folder() / "libraries" / f"{extra.name}-{platform}-{digest}"


def _constraints() -> list[str]:
    """The version of each library that the environment has, and the pins of all others."""
    own = [path for path in sys.path if Path(path).parent != cache_folder() / "libraries"]
    found = (each.metadata for each in metadata.distributions(path=own))
    # Where a library is on the path twice, Python imports the first.
    installed = dict(reversed([(_canonical(m["Name"]), m["Version"]) for m in found if m["Name"]]))
    pins = _PINS.read_text().splitlines()
    named = ((_canonical(pin.partition("==")[0]), pin) for pin in pins)
    return sorted(
        {f"{name}=={installed[name]}" if name in installed else pin for name, pin in named}
    )


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()  # PEP 503


def _install(extra: Extra, folder: Path) -> None:
    """Install into a draft that is then renamed, so that a folder is either whole or absent."""
    draft = folder.with_name(f"{extra.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    with TemporaryDirectory() as scratch:
        constraints, report = Path(scratch, "constraints.txt"), Path(scratch, "report.json")
        constraints.write_text("\n".join(_constraints()))
        # `--target` alone would install a second copy of each dependency, such as numpy. So a dry
        # run first finds out which are missing.
        resolve = ["--dry-run", f"--report={report}", f"--constraint={constraints}"]
        _pip(extra, [*resolve, *extra.distributions])
        missing = (each["metadata"] for each in json.loads(report.read_bytes())["install"])
        exact = [f"{each['name']}=={each['version']}" for each in missing]
    _pip(extra, ["--no-deps", f"--target={draft}", *exact])
    draft.rename(folder)


def _pip(extra: Extra, arguments: Iterable[str]) -> None:
    """pip is one of Otsing's dependencies, so it is there even in an environment made by uv."""
    quiet = ["--quiet", "--no-input", "--disable-pip-version-check", "--retries=2"]
    command = [sys.executable, "-m", "pip", "install", *quiet, "--prefer-binary", *arguments]
    environ = os.environ | {"PIP_USER": "0", "PIP_REQUIRE_VIRTUALENV": "0"}
    done = subprocess.run(command, env=environ, capture_output=True, text=True, check=False)
    if done.returncode:
        raise OtsingError(
            f"Cannot install the libraries for {extra.purpose} ({_cause(done.stderr)}); check the"
            f" network, or install Otsing with them: pip install '.[{extra.name}]'."
        )


def _cause(pip_output: str) -> str:
    """With no network, pip ends by blaming the versions. Only its retries tell what happened."""
    if "Retrying" in pip_output:
        return "the package index does not answer"
    error = re.search(r"^ERROR: (.+)", pip_output, re.MULTILINE)
    return (error[1] if error else pip_output.strip().rpartition("\n")[2]).rstrip(".")
