"""A real Chromium for the tests: the machine's own, or else Debian's, unpacked without root."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from playwright.sync_api import Browser, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_PACKAGES = ("chromium", "fonts-liberation")
_DEFAULT_FONT = (  # or else the first by name serves for all, and that is Liberation Mono
    '<match><edit name="family" mode="append_last"><string>Liberation Sans</string></edit></match>'
)
_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # nothing leaves loopback
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
)

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@contextmanager
def launched() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        own = filter(None, map(shutil.which, (*_NAMES, playwright.chromium.executable_path)))
        program, environment = next(own, None), {}
        if not program:
            program, environment = debians()
        with playwright.chromium.launch(
            executable_path=program, args=_FLAGS, env={**os.environ, **environment}
        ) as browser:
            yield browser


def debians() -> tuple[str, dict[str, str]]:
    """The program and the environment that it needs, kept in the user's cache."""
    if not shutil.which("apt-get"):
        raise FileNotFoundError("The tests need Chromium: run `playwright install chromium`.")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "otsing-tests"
    root, fonts = cache / "chromium", cache / "chromium" / "fonts.conf"
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "chromium.lock"):
        if not fonts.exists():
            _unpack(root)
            folders = f"<dir>{root}/usr/share/fonts</dir><cachedir>{root}/font-cache</cachedir>"
            fonts.write_text(f"<fontconfig>{folders}{_DEFAULT_FONT}</fontconfig>")
    libraries = [*root.glob("**/lib/*-linux-gnu"), *root.glob("usr/lib/*-linux-gnu/pulseaudio")]
    return str(root / "usr/lib/chromium/chromium"), {
        "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries)),
        "FONTCONFIG_FILE": str(fonts),
    }


def _unpack(root: Path) -> None:
    """apt works out what this machine lacks. With folders of its own, it changes nothing."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("lists", "archives"):
            Path(folder, name, "partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", "-oDebug::NoLocking=1", f"-oDir::Cache={folder}"]
        apt += [f"-oDir::State::Lists={folder}/lists"]
        subprocess.run([*apt, "update"], check=True)
        fetch = ["install", "--download-only", "--reinstall", "--no-install-recommends"]
        subprocess.run([*apt, *fetch, *_PACKAGES], check=True)
        for package in Path(folder, "archives").glob("*.deb"):
            subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
