"""Finds Chromium, and runs it with as little reach as this machine allows."""

import os
import pwd
import shutil
import signal
import subprocess
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from otsing.model.errors import OtsingError
from otsing.render.devtools import BrowserError, DevTools
from otsing.storage import scratch

MAX_MEMORY = 1500 * 2**20  # of all the browser's processes together
_MAX_HEAP_MIB = 512
_START_SECONDS = 120
_WATCH_SECONDS = 0.5

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_MAC_APPLICATIONS = ("Chromium", "Google Chrome")
# The rest of our environment may hold logins and AWS's keys.
_KEPT_VARIABLES = ("PATH", "LANG", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH")

_UNWANTED_FEATURES = (
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"),  # they change the page's URL
    *("MediaRouter", "WebRtcHideLocalIpsWithMdns"),  # they use multicast
    *("OptimizationHints", "Prerender2", "Translate"),
    # These start a process for each profile, most of them for a window that nobody sees.
    *("SpareRendererForSitePerProcess", "PreloadTopChromeWebUI", "InitialWebUI"),
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIReloadButton"),
)
_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    f"--js-flags=--max-old-space-size={_MAX_HEAP_MIB}",
    # A page's requests are answered over the pipe. Any other finds no address, not even when it
    # names one in numbers, and WebRTC gets no UDP. The last switch has two spellings.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-timer-throttling",
    "--blink-settings=imagesEnabled=false",
    "--password-store=basic",
    "--use-mock-keychain",
    "--no-first-run",
    "--no-startup-window",
    "--mute-audio",
)
# Chromium wants the pipes as descriptors 3 and 4, and Popen can only place 0, 1 and 2.
_MOVE_PIPES = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh")
_WITHOUT_NETWORK = ("unshare", "--map-current-user", "--net")


@dataclass(frozen=True)
class Program:
    path: str
    variables: Mapping[str, str] = field(default_factory=dict)
    single_process: bool = False  # as Lambda needs. Such a browser can open only one page.


class Confinement(NamedTuple):
    sandbox: bool  # Chromium's own, around the processes that run a page's scripts
    no_network: bool  # a network namespace of its own, which has no interface up
    unprivileged: bool  # as `nobody` if we are root, for whom Chromium has no sandbox


# The best first. Containers and Lambda allow no namespaces, and root's files may be shut to others.
CONFINEMENTS = (
    Confinement(sandbox=True, no_network=True, unprivileged=True),
    Confinement(sandbox=True, no_network=False, unprivileged=True),
    Confinement(sandbox=False, no_network=True, unprivileged=True),
    Confinement(sandbox=False, no_network=False, unprivileged=True),
    Confinement(sandbox=False, no_network=True, unprivileged=False),
    Confinement(sandbox=False, no_network=False, unprivileged=False),
)


def find(named: str) -> Program:
    """`named` is the setting `content.chromium`."""
    applications = (f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MAC_APPLICATIONS)
    candidates = [str(Path(named).expanduser())] if named else [*_NAMES, *applications]
    if path := next(filter(None, map(shutil.which, candidates)), None):
        return Program(str(Path(path).absolute()))
    if named:
        raise OtsingError(f"content.chromium names {named}, which is no program; name Chromium.")
    raise OtsingError(
        "Rendering needs Chromium, which is not on PATH; install it (on Debian,"
        " `apt install chromium`), or name it in content.chromium."
    )


class Launcher:
    """Remembers the best confinement under which its program has started."""

    def __init__(self, program: Program, *, allow_no_sandbox: bool = False) -> None:
        self.program, self._allow_no_sandbox = program, allow_no_sandbox
        self._working: Confinement | None = None

    def launch(self) -> "Chromium":
        for confinement in [self._working] if self._working else self._possible():
            try:
                browser = Chromium(self.program, confinement)
            except BrowserError as error:
                cause = error
            else:
                self._working = confinement
                return browser
        failure = f"Chromium at {self.program.path} does not start"
        if self._allow_no_sandbox:
            raise OtsingError(f"{failure} ({cause}); mend it, or name another in content.chromium.")
        raise OtsingError(
            f"{failure} in its sandbox ({cause}); mend that, or if you trust the scripts of every"
            " crawled site, set `allow_no_sandbox = true` under [content]."
        )

    def _possible(self) -> list[Confinement]:
        can_sandbox = not self.program.single_process
        return [x for x in CONFINEMENTS if (can_sandbox if x.sandbox else self._allow_no_sandbox)]


class Chromium:
    """A running browser. It ends when its pipe closes, and so does not outlive a killed Otsing."""

    def __init__(self, program: Program, confinement: Confinement) -> None:
        self.program, self.confinement = program, confinement
        self.is_out_of_memory = False
        self._files = ExitStack()
        self._home = self._files.enter_context(scratch.folder())
        self._closed = threading.Event()
        (its_input, our_output), (our_input, its_output) = os.pipe(), os.pipe()
        self.devtools = DevTools(our_input, our_output)
        try:
            self._process = self._start(its_input, its_output)
        except OSError as error:
            self.devtools.close()
            self._files.close()
            raise BrowserError(error.strerror) from None
        finally:
            os.close(its_input)
            os.close(its_output)
        self._await_start()
        threading.Thread(target=self._watch_memory, daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._kill()
        self._process.wait()
        self.devtools.close()
        self._files.close()

    def _start(self, its_input: int, its_output: int) -> subprocess.Popen[bytes]:
        home, confinement = str(self._home), self.confinement
        command = [*_MOVE_PIPES, *(_WITHOUT_NETWORK if confinement.no_network else ())]
        command += [self.program.path, *_FLAGS, f"--user-data-dir={home}/profile"]
        command += [] if confinement.sandbox else ["--no-sandbox"]
        command += ["--single-process", "--no-zygote"] if self.program.single_process else []
        variables = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        account: dict[str, Any] = {}
        if confinement.unprivileged and os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(home, nobody.pw_uid, nobody.pw_gid)
            account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        with Path(home, "stderr").open("wb") as stderr:
            return subprocess.Popen(
                command,
                stdin=its_input,
                stdout=its_output,
                stderr=stderr,
                cwd=home,
                env={**variables, **self.program.variables, "HOME": home, "TMPDIR": home},
                start_new_session=True,  # so that one signal ends all of its processes
                **account,
            )

    def _await_start(self) -> None:
        try:
            self.devtools.send("Browser.getVersion")
            answer = self.devtools.receive(_START_SECONDS)
        except (BrowserError, ValueError):
            said = (self._home / "stderr").read_text(errors="replace").strip()
            self.close()
            raise BrowserError(said.rpartition("\n")[2][:200] or "it ended at once") from None
        if not answer:  # a slow machine is no reason to try again with less confinement
            self.close()
            raise OtsingError(f"Chromium at {self.program.path} does not answer; mend it.")

    def _watch_memory(self) -> None:
        """V8's own limit does not count typed arrays, or the DOM."""
        with suppress(psutil.NoSuchProcess):
            root = psutil.Process(self._process.pid)
            while not self._closed.wait(_WATCH_SECONDS):
                if sum(map(_own_memory, [root, *root.children(recursive=True)])) > MAX_MEMORY:
                    self.is_out_of_memory = True
                    self._kill()

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)


def _own_memory(process: psutil.Process) -> int:
    try:
        memory = process.memory_info()
    except psutil.Error:
        return 0
    return int(memory.rss - getattr(memory, "shared", 0))
