"""The index stays true to the stores after a wrong clock, a kill and a page that it refuses."""

import time

import pytest

from otsing.admin import index as admin
from otsing.index import bulk
from otsing.model.clock import DAY
from otsing.model.errors import IndexDown
from otsing.process import outage, rebuild
from tests.robot.conftest import clock, robot, web
from tests.support.robot import documents
from tests.support.web import Reply, page

__all__ = ["clock", "robot", "web"]

FRONT, OTHER = "http://a.test/", "http://a.test/other"


@pytest.fixture(autouse=True)
def site(web):
    web[FRONT], web[OTHER] = page("Tin", "Tin roofs.", OTHER), page("Slate", "Slate roofs.")


def titles(robot):
    return {url: source["title"] for url, source in documents(robot.connections).items()}


def test_changes_and_removals_reach_the_index_after_a_crawl_with_a_fast_clock(
    robot, web, monkeypatch
):
    real = time.time_ns
    with monkeypatch.context() as fast:
        fast.setattr(time, "time_ns", lambda: real() + 365 * DAY * 10**9)
        robot.crawl(FRONT)
    web[FRONT], web[OTHER] = page("Copper", "Copper roofs.", OTHER), Reply(status=410)
    robot.again()
    assert titles(robot) == {FRONT: "Copper"}


def test_an_outage_that_was_noted_by_a_fast_clock_is_over(connections):
    outage.pause_after(connections.rows, IndexDown("It is away."), 365 * DAY)
    assert outage.current(connections.rows, 365 * DAY)
    assert outage.current(connections.rows, 0) is None


def test_a_lost_index_is_filled_even_if_the_command_that_made_it_was_killed(robot, monkeypatch):
    robot.crawl(FRONT)
    robot.connections.index.drop()
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr(rebuild, "_fill", lambda *_, **__: exit())
        admin.ensure_index(robot.connections)
    admin.ensure_index(robot.connections)
    assert rebuild.under_way(robot.connections.rows).from_nothing
    robot.drain()
    assert titles(robot) == {FRONT: "Tin", OTHER: "Slate"}
    assert not rebuild.under_way(robot.connections.rows)


def test_a_page_that_opensearch_refuses_is_named_until_it_is_taken(robot, monkeypatch):
    def spoilt(name, source, **details):
        if source and b"Slate" in source:
            source = b'{"no_such_field": 1}'
        return action(name, source, **details)

    action = bulk.action
    with monkeypatch.context() as faulty:
        faulty.setattr(bulk, "action", spoilt)
        robot.crawl(FRONT)
    [notice] = robot.status().notices
    assert f"refused 1 page for good, such as {OTHER}" in notice
    assert "no_such_field" in robot.why(OTHER)

    admin.start_rebuild(robot.connections)
    robot.drain()
    assert (robot.status().notices, set(titles(robot))) == ([], {FRONT, OTHER})
