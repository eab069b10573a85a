"""The operator's commands, one after another, as in the manual."""

import json
import signal
import tomllib
from urllib.request import urlopen

import pytest

from tests.support.command import wait_until
from tests.support.web import Reply, page

A, B = "http://a.test/", "http://b.test/"


@pytest.fixture(autouse=True)
def sites(web):
    web[A] = page("Roofs", "shared tin", "/one", "/two", "/broken", "/missing")
    web[f"{A}one"], web[f"{A}two"] = page("One", "shared first"), page("Two", "shared second")
    web[f"{A}broken"] = Reply(status=500)
    web[B] = page("Walls\x1b[2J", "shared brick")


def test_status_why_and_seeds_tell_what_a_crawl_did(otsing):
    (otsing.folder / "seeds.txt").write_text(f"# ours\n{B}\n")
    assert "4 pages from 2 hosts can be searched" in otsing("crawl", A, "--seeds", "seeds.txt")
    status = otsing.status()
    assert [status[key] for key in ("known", "due", "stored", "indexed", "hosts")] == [
        6,
        0,
        4,
        4,
        2,
    ]
    assert status["causes"] == {"HTTP 404": 1, "HTTP 500": 1}
    assert "HTTP 500" in otsing("status")
    assert 'Indexed as "One"' in otsing("why", "a.test/one")
    assert "Next due" in otsing("why", f"{A}missing")
    assert "out of scope" in otsing("why", "http://c.test/")
    assert "\x1b" not in otsing("why", B) + otsing("search", "brick")

    assert otsing("seeds").split() == [A, B]
    otsing("seeds", "drop", "a.test")
    assert otsing.found("shared") == {B}


def test_again_visits_a_page_a_host_or_everything(otsing, web):
    otsing("crawl", A, B)
    for arguments, visits in [([f"{A}one"], 1), (["a.test"], 5), ([], 6)]:
        web.log.clear()
        otsing("crawl", "--again", *arguments)
        assert len(web.fetched()) == visits


def test_a_flag_holds_for_one_crawl_and_the_file_for_all(otsing):
    otsing("crawl", A, "--max-pages", 1)
    assert otsing.status()["indexed"] == 1
    (otsing.folder / "otsing.toml").unlink()
    otsing("crawl")
    assert otsing.status()["indexed"] == 3
    assert tomllib.loads(otsing("settings"))["crawl"]["delay"] == 0


def test_a_block_outlasts_a_recrawl_and_a_reindex(otsing):
    otsing("crawl", A, B)
    otsing("block", f"{A}one", "b.test")
    assert otsing.found("shared") == {A, f"{A}two"}
    otsing("crawl", "--again")
    assert "holds 2 pages" in otsing("reindex")
    otsing("unblock", "b.test")
    otsing("crawl")
    assert otsing.found("shared") == {A, f"{A}two", B}


def test_a_paused_crawl_fetches_nothing(otsing, web):
    otsing("crawl", B)
    otsing("pause")
    assert "the crawl is paused" in otsing.run("crawl", A).stderr
    assert web.fetched() == [B]
    otsing("resume")
    otsing("crawl")
    assert otsing.status()["indexed"] == 4


def test_up_serves_pages_as_they_arrive_and_takes_new_seeds(otsing):
    with otsing.start("up", A, "--port", 0) as up:
        try:
            site = up.stdout.readline().split()[2]

            def total(query):
                with urlopen(f"{site}api/search?q={query}") as answer:
                    return json.load(answer)["total"]

            wait_until(lambda: total("shared") == 3)
            wait_until(lambda: total("allinanchor:link") == 2)
            otsing("crawl", B)
            assert total("brick") == 1
        finally:
            up.send_signal(signal.SIGINT)
        assert "Traceback" not in up.communicate()[1]
        assert up.returncode == 0
