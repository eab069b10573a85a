"""The embedded OpenSearch keeps other accounts out, and comes back from a kill or from damage."""

import os
import signal
import socket
import struct
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import psutil
import pytest

from otsing_local.opensearch import EmbeddedOpenSearch
from tests.support.command import Otsing, wait_until
from tests.support.serving import serving, total
from tests.support.web import Web, page

A = "http://a.test/"


@pytest.fixture(scope="module")
def crawled():
    with tempfile.TemporaryDirectory(prefix="with space:") as folder, Web() as web:
        Path(folder).chmod(0o755)  # so that the index stays in it when we are root
        web[A], web[f"{A}one"] = page("Roofs", "shared tin", "/one"), page("One", "shared first")
        otsing = Otsing(Path(folder), "", "otsing")
        otsing.configure(crawl={"delay": 0}, connect_to=web.connect_to)
        otsing.server = EmbeddedOpenSearch(otsing.data)
        try:
            otsing("crawl", A)
            web.close()  # nothing can be fetched again
            yield otsing
        finally:
            otsing.server.stop()


def test_it_answers_nobody_who_lacks_the_password(crawled):
    record = crawled.server.address.read()
    with pytest.raises(HTTPError, match="401"):
        urlopen(f"http://127.0.0.1:{record['port']}/_search")

    sockets = psutil.Process(record["pid"]).net_connections()
    [for_nodes] = {x.laddr.port for x in sockets if x.status == "LISTEN"} - {record["port"]}
    action = b"internal:transport/handshake"
    head = b"\0\0\0" + bytes([len(action)]) + action  # no headers and no features
    message = struct.pack(">qbii", 1, 0, 3050099 ^ 0x08000000, len(head)) + head + b"\0"
    with socket.create_connection(("127.0.0.1", for_nodes), timeout=30) as node:
        node.sendall(b"ES" + struct.pack(">i", len(message)) + message)
        assert b"This node serves no other" in node.recv(65_536)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another account")
def test_no_other_account_can_read_a_file_of_the_folder(crawled):
    files = [path for path in crawled.data.rglob("*") if path.is_file()]
    assert len(files) > 20
    command = ["find", *files, "-readable"]
    as_nobody = {"user": 65534, "group": 65534, "extra_groups": [], "cwd": "/"}
    assert subprocess.run(command, capture_output=True, **as_nobody).stdout == b""


def test_the_site_follows_it_to_another_port(crawled):
    with serving(crawled, "serve") as (site, command), socket.socket() as squatter:
        wait_until(lambda: total(site, "shared") == 2)
        old = crawled.server.address.read()
        command.send_signal(signal.SIGSTOP)  # or it might get the port again first
        os.kill(old["pid"], signal.SIGKILL)

        def has_the_port():
            with suppress(OSError):
                squatter.bind(("127.0.0.1", old["port"]))
                squatter.listen()
                return True

        squatter.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            wait_until(has_the_port)
        finally:
            command.send_signal(signal.SIGCONT)
        wait_until(lambda: crawled.server.address.read()["port"] != old["port"])
        crawled.server.start()  # only waits; a search that fails logs a line, which nobody reads
        wait_until(lambda: total(site, "tin") == 1, 30)


@pytest.mark.parametrize(
    "files",
    ["indices/*/0/index/_*", "indices/*/0/translog/*.ckp", "_state/segments_*"],
)
def test_a_damaged_file_costs_only_a_rebuild(crawled, files):
    crawled.server.stop()
    found = (crawled.server.home() / "data" / "nodes" / "0").glob(files)
    path = max(found, key=lambda path: path.stat().st_size)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0xFF
    path.write_bytes(data)
    done = crawled.run("search", "shared")
    assert "damaged" in done.stderr, done.stderr
    assert "2 matches" in done.stdout
