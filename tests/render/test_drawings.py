"""A page whose scripts read a URL that is then closed to it. A stand-in plays the browser."""

import json
import sys
from dataclasses import replace

import pytest

from otsing.admin import blocks
from otsing.model import urls
from otsing.render.renderer import Renderer
from otsing.render.tab import Drawing, PageRequest
from otsing.web import events
from otsing_local.invoke import invoke
from tests.support.robot import MovedClock, Robot
from tests.support.scripted import shell
from tests.support.web import Reply, Web, page

APP, DATA = "http://app.test/", "http://data.test/api/salaries"
ID = urls.page_id(APP)
CONTENT = {"render": "auto", "chromium": sys.executable}
LOGIN = {"kind": "header", "secret": "KEY", "audience": "staff"}


@pytest.fixture
def robot(connections, monkeypatch):
    """The application draws a greeting, and what it gets from `robot.source`."""
    monkeypatch.setenv("KEY", "Bearer key")
    with Web() as web:
        web[APP], web[DATA] = shell("/app.js"), Reply("lingonberries")
        robot = Robot(connections, web)
        robot.configure(content=CONTENT)
        robot.source, robot.drawings = DATA, 0

        def draw(self, stored, resources):
            robot.drawings += 1
            response = resources.fetch(PageRequest(robot.source, "GET", {}, False))
            self._client.release()
            return Drawing(page("App", f"Welcome {response and response.body.decode()}"), False)

        monkeypatch.setattr(Renderer, "_draw", draw)
        yield robot


def block(robot):
    blocks.block(robot.connections, DATA)


def add_login(robot):
    robot.configure(content=CONTENT, logins=[LOGIN | {"url": "http://data.test/api/"}])


def exclude(robot):
    robot.configure(content=CONTENT, scope={"exclude": ["/api/"]})


@pytest.mark.parametrize("close", [block, add_login, exclude])
def test_it_is_rendered_again_without_what_it_may_no_longer_read(robot, close):
    robot.crawl(APP)
    assert robot.found("lingonberries") == [APP]
    assert robot.record(APP).drawn_from == (APP, DATA)

    close(robot)
    if close is not exclude:  # the gate hides it before any task has run
        asked = events.get("/api/search", {"q": "lingonberries"})
        assert json.loads(events.body_of(invoke("search", asked, robot.connections)))["total"] == 0
    robot.crawl()
    assert (robot.found("lingonberries"), robot.found("welcome")) == ([], [APP])
    assert "lingonberries" not in robot.connections.pages.get(ID).extracted
    assert (robot.record(APP).drawn_from, robot.drawings) == ((APP,), 2)


def test_the_text_goes_though_rendering_has_been_turned_off(robot):
    robot.crawl(APP)
    robot.configure()
    block(robot)
    robot.crawl()
    assert (robot.found("lingonberries"), robot.found("app")) == ([], [APP])
    assert robot.connections.pages.get(ID).extracted is None


def test_the_text_that_a_changed_shell_has_kept_goes_too(robot):
    robot.crawl(APP)
    robot.configure(content=CONTENT | {"chromium": "/nowhere/chromium"})
    robot.web[APP] = shell("/app-2.js")
    robot.again()
    assert robot.found("lingonberries") == [APP]
    assert robot.record(APP).drawn_from == (APP, DATA)

    block(robot)
    robot.crawl()
    assert (robot.found("lingonberries"), robot.found("app")) == ([], [APP])


def test_a_block_of_something_else_renders_nothing(robot):
    robot.crawl(APP)
    blocks.block(robot.connections, f"{APP}other")
    robot.crawl()
    assert (robot.found("lingonberries"), robot.drawings) == ([APP], 1)


def test_new_data_behind_an_unchanged_shell_is_seen_whenever_a_revisit_is_due(robot):
    moved = MovedClock()
    robot.connections = replace(robot.connections, clock=moved.clock)
    robot.crawl(APP)
    for berries in ("cloudberries", "gooseberries"):
        robot.web[DATA] = Reply(berries)
        robot.crawl()
        assert robot.found(berries) == []
        assert not any("rowser" in notice for notice in robot.status().notices)
        moved.pass_days(robot.settings.crawl.refresh_days + 1)
        robot.crawl()
        assert robot.found(berries) == [APP]


@pytest.fixture
def unrecorded(robot):
    """The page as the last release rendered it, and no browser to render it again."""
    robot.source = f"{APP}api/salaries"
    robot.web[robot.source] = Reply("lingonberries")
    robot.crawl(APP)
    robot.configure(content=CONTENT | {"chromium": "/nowhere/chromium"})
    pages = robot.connections.pages
    pages.put(replace(pages.get(ID), drawn_from=()))
    robot.crawl()
    return robot


def test_a_drawing_with_no_record_of_its_sources_stays_until_it_is_made_again(unrecorded):
    assert unrecorded.found("lingonberries") == [APP]
    unrecorded.configure(content=CONTENT)
    unrecorded.crawl()
    assert unrecorded.record(APP).drawn_from == (APP, unrecorded.source)


def test_it_goes_at_once_if_anything_on_its_domain_is_closed(unrecorded):
    block(unrecorded)
    unrecorded.crawl()
    assert unrecorded.found("lingonberries") == [APP]
    blocks.block(unrecorded.connections, f"{APP}api/*")
    unrecorded.crawl()
    assert unrecorded.found("lingonberries") == []
