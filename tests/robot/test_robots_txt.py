"""How robots.txt is fetched and kept. tests/parse has what its lines mean."""

from unittest.mock import patch

import pytest

from tests.support.web import Reply, page, redirect

FRONT = "http://a.test/"
ROBOTS = "http://a.test/robots.txt"


@pytest.fixture(autouse=True)
def site(web):
    web[FRONT] = page("Front", "hello", "/a/b", "/?s=x")
    web["http://a.test/a/b"] = web["http://a.test/?s=x"] = page("Inner", "text")


def test_a_bom_does_not_hide_the_first_group(robot, web):
    web[ROBOTS] = b"\xef\xbb\xbfUser-agent: *\nDisallow: /"
    robot.crawl(FRONT)
    assert web.fetched() == []
    assert "disallowed by robots.txt" in robot.why(FRONT)


def test_wildcards_match_the_query_and_an_escaped_slash_is_no_slash(robot, web):
    web[ROBOTS] = "User-agent: *\nDisallow: /*s=\nDisallow: /*%2F*"
    robot.crawl(FRONT)
    assert web.fetched() == [FRONT, "http://a.test/a/b"]


def test_a_forbidden_link_takes_no_slot_and_is_fetched_once_it_is_allowed(robot, web, clock):
    web[ROBOTS] = "User-agent: *\nDisallow: /a/"
    frontier = robot.connections.queues.frontier
    with patch.object(frontier, "send", wraps=frontier.send) as send:
        robot.crawl(FRONT)
    assert "s=x" in str(send.mock_calls)
    assert "/a/b" not in str(send.mock_calls)
    assert "disallowed by robots.txt" in robot.why("http://a.test/a/b")

    del web[ROBOTS]
    clock.pass_days(30)
    robot.crawl()
    assert "http://a.test/a/b" in robot.indexed()


def test_it_is_obeyed_through_redirects_even_to_a_host_out_of_scope(robot, web):
    web[ROBOTS] = redirect("/r1")
    web["http://a.test/r1"] = redirect("http://other.test/r2")
    web["http://other.test/r2"] = "User-agent: *\nDisallow: /a/"
    robot.crawl(FRONT)
    assert robot.indexed() == {FRONT, "http://a.test/?s=x"}


def test_endless_redirects_count_as_no_file(robot, web):
    web[ROBOTS] = redirect("/robots.txt")
    robot.crawl(FRONT)
    assert [request.url for request in web.log].count(ROBOTS) == 6
    assert len(robot.indexed()) == 3


@pytest.mark.parametrize("status", [403, 404])
def test_a_client_error_means_no_rules(robot, web, status):
    web[ROBOTS] = Reply("User-agent: *\nDisallow: /", status)
    robot.crawl(FRONT)
    assert len(robot.indexed()) == 3


def test_a_server_error_means_wait_and_ask_again(robot, web, clock):
    web[ROBOTS] = Reply(status=503)
    robot.crawl(FRONT)
    assert web.fetched() == []
    assert "robots.txt: HTTP 503" in robot.why(FRONT)

    del web[ROBOTS]
    clock.pass_days(0.1)
    robot.crawl()
    assert len(robot.indexed()) == 3


def test_it_is_kept_for_a_day_and_no_longer(robot, web, clock):
    robot.crawl(FRONT)
    clock.pass_days(0.9)
    robot.crawl("http://a.test/second")
    assert [request.url for request in web.log].count(ROBOTS) == 1
    clock.pass_days(0.2)
    robot.crawl("http://a.test/third")
    assert [request.url for request in web.log].count(ROBOTS) == 2


def test_a_new_rule_removes_the_page_without_fetching_it(robot, web):
    robot.crawl(FRONT)
    web[ROBOTS] = "User-agent: OtsingBot\nDisallow: /a/"
    robot.again()
    assert robot.stored() == robot.indexed() == {FRONT, "http://a.test/?s=x"}
    assert web.fetched().count("http://a.test/a/b") == 1
