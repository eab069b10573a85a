"""Debian's Firefox, driven over WebDriver BiDi, which needs no driver."""

import itertools
import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "ArrowDown": "\ue015"}
# The second lets a released build take `services.settings.server` from the preferences.
_VARIABLES = {"MOZ_CRASHREPORTER_DISABLE": "1", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.enabled": False,
    "app.normandy.enabled": False,
    "nimbus.rollouts.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.enabled": False,
    # Whatever else it would send beyond loopback goes to a port of ours that refuses it.
    "network.proxy.type": 1,
    "network.proxy.http": "127.0.0.1",
    "network.proxy.ssl": "127.0.0.1",
    "network.proxy.failover_direct": False,
    "network.proxy.allow_bypass": False,
}


class Firefox:
    def __init__(self, connection):
        self._connection, self._ids = connection, itertools.count(1)
        self.errors = []  # what the page has thrown
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        id = next(self._ids)
        self._connection.send(json.dumps({"id": id, "method": method, "params": params}))
        while (message := json.loads(self._connection.recv(timeout=120))).get("id") != id:
            if message["params"].get("type") == "javascript":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def resize(self, **viewport):
        self.send("browsingContext.setViewport", context=self.context, viewport=viewport)

    def evaluate(self, expression):
        target = {"context": self.context}
        found = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert found["type"] == "success", found
        return found["result"].get("value")

    def press(self, *keys):
        actions = [
            {"type": kind, "value": KEYS.get(key, key)}
            for key in keys
            for kind in ("keyDown", "keyUp")
        ]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.send("input.performActions", context=self.context, actions=[keyboard])


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.1)
    return value


@contextmanager
def launched(profile):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        ports = {
            f"network.proxy.{kind}_port": refusing.getsockname()[1] for kind in ("http", "ssl")
        }
        lines = (
            f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in (_PREFERENCES | ports).items()
        )
        (profile / "user.js").write_text("".join(lines))
        command = ["firefox-esr", "--headless", "--no-remote", "--remote-debugging-port=0"]
        environment = {**os.environ, **_VARIABLES, "HOME": str(profile)}
        with subprocess.Popen([*command, "--profile", profile], env=environment) as process:
            try:
                announced = profile / "WebDriverBiDiServer.json"
                server = json.loads(until(lambda: announced.exists() and announced.read_text()))
                address = f"ws://127.0.0.1:{server['ws_port']}/session"
                with connect(address, proxy=None, max_size=None, open_timeout=90) as connection:
                    yield Firefox(connection)
            finally:
                process.terminate()
