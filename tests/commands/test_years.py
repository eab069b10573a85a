"""What an installation meets over the years: backups, lost indexes, full disks, restarts."""

import json
import shutil
import signal
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.support.command import wait_until
from tests.support.web import page

A = "http://a.test/"
PAGES = {A, *(f"{A}news/{number}" for number in range(3)), f"{A}newsletter"}
UNIT = Path(__file__).parents[2] / "docs" / "examples" / "otsing.service"


@pytest.fixture(autouse=True)
def site(web):
    for url in PAGES:
        web[url] = page(f"Page {url}", f"shared {url}", *sorted(PAGES))


@contextmanager
def serving(otsing, *arguments):
    with otsing.start(*arguments, "--port", 0) as process:
        try:
            yield process.stdout.readline().split()[2]
        finally:
            process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == 0


def get(url):
    try:
        with urlopen(url) as answer:
            return answer.read().decode()
    except HTTPError as error:
        return error.read().decode()


def total(site):
    return json.loads(get(f"{site}api/search?q=shared&per_site=0")).get("total")


def test_a_prefix_is_blocked_until_it_is_unblocked(otsing):
    otsing("crawl", A)
    assert otsing("block", f"{A}news/*") == f"Blocked the prefix {A}news/*\n"
    otsing("crawl", "--again")
    assert otsing.found("shared") == {A, f"{A}newsletter"}
    assert otsing("block") == f"{A}news/*\n"
    assert "scope.exclude" in otsing.refusal("block", f"{A}*/print")
    otsing("unblock", f"{A}news/*")
    otsing("crawl")
    assert otsing.found("shared") == PAGES


def test_a_backup_taken_beside_a_running_command_restores_whole(otsing, tmp_path, web):
    file = tmp_path / "backup.tar.gz"
    with serving(otsing, "up", A) as site:
        wait_until(lambda: total(site) == len(PAGES))
        otsing("backup", file)
    assert file.stat().st_mode & 0o077 == 0
    assert "holds data" in otsing.refusal("restore", file)

    (cut := tmp_path / "cut.tar.gz").write_bytes(file.read_bytes()[:-4])
    assert "not a whole backup" in otsing.refusal("restore", cut, "--data", "new")
    assert not (otsing.folder / "new").exists()

    shutil.rmtree(otsing.data)
    otsing.env["OTSING_INDEX"] += "new"
    web.log.clear()
    assert f"{len(PAGES)} pages can be searched" in otsing("restore", file)
    otsing("crawl")
    assert otsing.found("allinanchor:link") == PAGES
    assert web.fetched() == []


def test_serve_rebuilds_a_lost_index_and_follows_the_settings(otsing, opensearch_url, web):
    otsing("crawl", A)
    urlopen(Request(f"{opensearch_url}/{otsing.env['OTSING_INDEX']}*", method="DELETE")).close()
    otsing.configure(robot={"name": "Unapplied"}, connect_to=web.connect_to)
    with serving(otsing, "serve") as site:
        wait_until(lambda: total(site) == len(PAGES))
        assert "Unapplied" in get(f"{site}robot")
        assert "Unapplied" not in otsing("settings")
        otsing.configure(robot={"name": "Renamed"}, connect_to=web.connect_to)
        otsing("settings", "apply")
        assert "Renamed" in get(f"{site}robot")
