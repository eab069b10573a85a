"""Otsing as a service: its unit, its own OpenSearch, and its processes."""

import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, islice
from pathlib import Path

import psutil

from otsing_local.opensearch import EmbeddedOpenSearch
from tests.support.command import Otsing, wait_until
from tests.support.serving import serving, total

UNIT = Path(__file__).parents[3] / "docs" / "examples" / "otsing.service"
A = "http://a.test/"


def test_systemd_accepts_the_unit():
    done = subprocess.run(["systemd-analyze", "verify", UNIT], capture_output=True, text=True)
    assert (done.returncode, "otsing.service" in done.stderr) == (0, False), done.stderr


def test_up_keeps_its_opensearch_running_and_sigterm_ends_it(web):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # so that the index stays in it when we are root
        otsing = Otsing(Path(folder), "", "otsing")
        otsing.configure(crawl={"delay": 0}, connect_to=web.connect_to)
        server = EmbeddedOpenSearch(otsing.data)
        try:
            with serving(otsing, "up", A) as (site, _):
                wait_until(lambda: total(site, "shared") == 2)
            assert not server.url()

            shutil.rmtree(otsing.data / "opensearch")
            with serving(otsing, "serve") as (site, _):
                wait_until(lambda: total(site, "shared") == 2)
                assert server.stop()
                wait_until(lambda: total(site, "shared") == 2)
            assert not server.url()
        finally:
            server.stop()


def test_a_busy_site_gets_another_process_which_ends_with_it(otsing):
    otsing("crawl", A)
    with serving(otsing, "serve") as (site, process), ThreadPoolExecutor(16) as visitors:
        command = psutil.Process(process.pid)
        # Each is new, since answers from the cache do not keep a process busy.
        queries = (f"shared+-absent{number}" for number in count())

        def another_answers():
            assert set(visitors.map(partial(total, site), islice(queries, 64))) == {2}
            return any(len(each.net_connections()) > 1 for each in command.children())

        assert not command.children()
        wait_until(another_answers)
        others = command.children()
    assert not any(each.is_running() for each in others)
