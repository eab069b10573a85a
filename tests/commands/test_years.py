"""What an installation meets over the years: blocks, backups and a lost index."""

import shutil
from urllib.request import Request, urlopen

import pytest

from tests.support.command import wait_until
from tests.support.serving import get, serving, total
from tests.support.web import page

A = "http://a.test/"
PAGES = {A, *(f"{A}news/{number}" for number in range(3)), f"{A}newsletter"}


@pytest.fixture(autouse=True)
def site(web):
    for url in PAGES:
        web[url] = page(f"Page {url}", f"shared {url}", *sorted(PAGES))


def test_a_prefix_is_blocked_until_it_is_unblocked(otsing):
    otsing("crawl", A)
    assert otsing("block", f"{A}news/*") == f"Blocked 3 pages: {A}news/*\n"
    otsing("crawl", "--again")
    assert otsing.found("shared") == {A, f"{A}newsletter"}
    assert otsing("block") == f"{A}news/*\n"
    assert "scope.exclude" in otsing.refusal("block", f"{A}*/print")
    otsing("unblock", f"{A}news/*")
    otsing("crawl")
    assert otsing.found("shared") == PAGES


def test_a_backup_taken_beside_a_running_command_restores_whole(otsing, tmp_path, web):
    file = tmp_path / "backup.tar.gz"
    with serving(otsing, "up", A) as (site, _):
        wait_until(lambda: total(site, "shared") == len(PAGES))
        otsing("backup", file)
    assert file.stat().st_mode & 0o077 == 0
    assert "holds data" in otsing.refusal("restore", file)

    otsing.env["OTSING_INDEX"] += "new"
    (cut := tmp_path / "cut.tar.gz").write_bytes(file.read_bytes()[:-4])
    assert "not a whole backup" in otsing.refusal("restore", cut, "--data", "new")
    assert not (otsing.folder / "new").exists()

    shutil.rmtree(otsing.data)
    web.log.clear()
    assert f"{len(PAGES)} pages can be searched" in otsing("restore", file)
    otsing("crawl")
    assert otsing.found("allinanchor:link") == PAGES
    assert web.fetched() == []


def test_serve_rebuilds_a_lost_index_and_follows_the_settings(otsing, opensearch_url, web):
    otsing("crawl", A)
    urlopen(Request(f"{opensearch_url}/{otsing.env['OTSING_INDEX']}*", method="DELETE")).close()
    otsing.configure(robot={"name": "Unapplied"}, connect_to=web.connect_to)
    with serving(otsing, "serve") as (site, _):
        wait_until(lambda: total(site, "shared") == len(PAGES))
        assert "Unapplied" in get(f"{site}robot")
        assert "Unapplied" not in otsing("settings")
        otsing.configure(robot={"name": "Renamed"}, connect_to=web.connect_to)
        otsing("settings", "apply")
        assert "Renamed" in get(f"{site}robot")
