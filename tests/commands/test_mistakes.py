"""A mistake gets one line that names the cause, and loses nothing."""

import socket

import pytest

from tests.support.web import page

FRONT = "http://a.test/"
CLOSED = "http://127.0.0.1:9"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["crawl", "htp:/a.test"], "is not a web address"),
        (["crawl"], "name a seed"),
        (["crawl", FRONT, "--order", "best"], "crawl.order cannot be 'best'"),
        (["crawl", FRONT, "--delay", "soon"], "--delay"),
        (["crawl", "--seeds", "missing.txt"], "Cannot read missing.txt"),
        (["crawl", FRONT, "--config", "missing.toml"], "Cannot read the settings"),
        (["crawl", FRONT, "--data", "otsing.toml"], "must name a folder"),
        (["search", "katus"], "run `otsing crawl URL` first"),
        (["crwal"], "No such command"),
    ],
)
def test_a_mistake_is_named_before_anything_is_fetched(otsing, web, arguments, message):
    assert message in otsing.refusal(*arguments)
    assert web.log == []


def test_a_bad_setting_is_named(otsing):
    otsing.configure(crawl={"dealy": 0})
    assert "did you mean crawl.delay?" in otsing.refusal("crawl", FRONT)


@pytest.mark.parametrize("command", ["serve", "up", "demo"])
def test_a_port_in_use_is_named(otsing, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in otsing.refusal(command, "--port", port)


def test_a_crawl_fails_only_if_it_reached_no_seed(otsing, web):
    assert f"Cannot reach {CLOSED}/: connection failed" in otsing.run("crawl", CLOSED).stderr
    assert otsing.run("crawl", CLOSED).returncode == 1

    web[FRONT] = page("Front", "hello")
    done = otsing.run("crawl", FRONT, CLOSED)
    assert done.returncode == 0
    assert f"Cannot reach {CLOSED}/" in done.stderr


def test_an_opensearch_that_is_down_is_named_and_nothing_is_lost(otsing, web, opensearch_url):
    web[FRONT] = page("Front", "hello")
    otsing("crawl", FRONT)
    otsing.env["OTSING_OPENSEARCH_URL"] = "http://user:secret@127.0.0.1:9"
    for arguments in (["crawl", "--again"], ["search", "hello"], ["status"], ["block", "b.test"]):
        line = otsing.refusal(*arguments)
        assert "OpenSearch at 127.0.0.1:9 does not answer" in line
        assert "secret" not in line
    otsing.env["OTSING_OPENSEARCH_URL"] = opensearch_url
    assert otsing.found("hello") == {FRONT}
    assert otsing("block") == "b.test\n"
