"""What a page cannot do to the browser, to other pages, or behind Otsing's back."""

import select
import socket
from contextlib import closing

import pytest

from otsing.render import chromium, tab
from otsing.render.chromium import Chromium, Confinement, Launcher
from otsing.render.devtools import PastLimit
from otsing.render.tab import Resource, Tab
from tests.support.scripted import draws, shell

WAYS_OUT = """
const attempts = [
  () => new WebSocket("ws://ADDRESS/"),
  () => new WebTransport("https://ADDRESS/"),
  () => {
    const frame = document.body.appendChild(document.createElement("iframe"));
    const Connection = window.RTCPeerConnection ?? frame.contentWindow.RTCPeerConnection;
    const urls = ["stun:ADDRESS", "turn:ADDRESS?transport=tcp"];
    window.peer = new Connection({ iceServers: [{ urls, username: "a", credential: "b" }] });
    peer.createDataChannel("");
    peer.setLocalDescription();
  },
  () => navigator.serviceWorker.register("/worker.js"),
  () => new Worker(URL.createObjectURL(new Blob(["new WebSocket('ws://ADDRESS/')"]))),
  () => navigator.sendBeacon("http://ADDRESS/"),
  () => new EventSource("http://ADDRESS/"),
  () => open("http://ADDRESS/"),
  () => Object.assign(document.createElement("a"), { href: "/file", download: "f" }).click(),
  () => document.body.insertAdjacentHTML("beforeend", `
    <link rel=preconnect href="http://ADDRESS"><link rel=dns-prefetch href="http://ADDRESS">
    <link rel=prefetch href="http://ADDRESS/"><iframe src="http://ADDRESS/"></iframe>
    <img src="http://ADDRESS/"><video src="http://ADDRESS/"></video>`),
];
for (const attempt of attempts) try { attempt(); } catch {}
"""


@pytest.fixture(scope="module")
def launcher():
    return Launcher(chromium.find(""))


def draw(browser, code, fetch=lambda request: None):
    html = shell(code=code)
    return Tab(browser, fetch, lambda: None).draw("http://localhost/", html, "TestBot").html


@pytest.mark.parametrize("defence", ["both", "switches", "none"])
def test_nothing_reaches_a_port_even_with_no_network_namespace(launcher, monkeypatch, defence):
    """The switches hold without the policy. With neither, the port is reached."""
    if defence == "none":
        kept = [flag for flag in chromium._FLAGS if "webrtc" not in flag]
        opened = [flag.replace("~NOTFOUND", "~NOTFOUND, EXCLUDE 127.0.0.1") for flag in kept]
        monkeypatch.setattr(chromium, "_FLAGS", opened)
    if defence != "both":
        monkeypatch.setattr(tab, "_POLICY", "")
        monkeypatch.setattr(tab, "_WITHOUT_FEATURES", "")
    confinement = Confinement(sandbox=False, no_network=False, unprivileged=False)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        closing(Chromium(launcher.program, confinement)) as browser,
    ):
        udp.bind(tcp.getsockname())
        code = WAYS_OUT.replace("ADDRESS", f"127.0.0.1:{tcp.getsockname()[1]}")
        # A page that keeps changing stays open, which gives each attempt real time.
        code += "setInterval(() => document.body.append('tried '), 100);"
        assert "tried tried" in draw(browser, code)
        reached = select.select([tcp, udp], [], [], 30 if defence == "none" else 0.5)[0]
        assert bool(reached) == (defence == "none"), reached


def test_pages_share_no_storage_and_see_none_of_our_variables(launcher, monkeypatch):
    monkeypatch.setenv("STAFF_PASSWORD", "swordfish")
    code = draws("${localStorage.seen ?? 'fresh'}${document.cookie}")
    code += "localStorage.seen = document.cookie = 'stale';"
    with closing(launcher.launch()) as browser:
        assert all('"app">fresh<' in draw(browser, code) for _ in range(2))
        assert "STAFF_PASSWORD" not in chromium.psutil.Process(browser._process.pid).environ()


def test_timers_shadow_trees_and_other_origins_work_as_in_a_browser(launcher):
    code = """
        const shadow = app.attachShadow({ mode: "open" });
        app.append("slotted");
        alert("It waits for nobody.");
        setTimeout(async () => {
            const answer = await fetch("http://api.test/", { headers: { "X-Key": "late" } });
            shadow.innerHTML = `${await answer.text()} <slot></slot>`;
        }, 3000);
    """

    def fetch(request):
        headers = {"access-control-allow-origin": "*"}
        return Resource(200, headers, request.headers["x-key"].encode())

    with closing(launcher.launch()) as browser:
        assert "late <slot>slotted</slot>" in draw(browser, code, fetch)


def test_a_page_that_takes_too_much_memory_is_ended(launcher, monkeypatch):
    monkeypatch.setattr(chromium, "MAX_MEMORY", 600 * 2**20)
    code = "window.all = Array.from({ length: 20 }, () => new Uint8Array(5e7).fill(1));"
    with closing(launcher.launch()) as browser, pytest.raises(PastLimit, match="MiB"):
        draw(browser, code + "for (;;);")
