"""The step that rendering and OCR share, with a stand-in for the browser."""

import sys
from dataclasses import replace

import pytest

from otsing.admin import blocks
from otsing.model import urls
from otsing.model.clock import DAY, Deadline
from otsing.model.document import Need
from otsing.model.errors import OtsingError
from otsing.parse.registry import readable
from otsing.process import documents, extraction
from otsing.process.extraction import Extraction
from otsing.process.extractor import ExtractionFailed, Extractor
from otsing.render import chromium
from otsing.render.renderer import Renderer
from tests.support.robot import Robot
from tests.support.scripted import shell
from tests.support.web import Reply, Web, page

APP = "http://app.test/"
ID = urls.page_id(APP)


@pytest.fixture
def robot(connections, monkeypatch):
    """`robot.draw` plays the browser, and `robot.opened` lists the pages that it was given."""
    with Web() as web:
        web[APP] = shell("/app.js")
        web[f"{APP}more"] = page("More", "gooseberries")
        robot = Robot(connections, web)
        robot.configure(content={"render": "auto", "chromium": sys.executable})
        robot.opened, robot.draw = [], lambda: page("Drawn", "lingonberries", "/more")

        def render(self, stored, document):
            robot.opened.append(stored.url)
            return robot.draw()

        monkeypatch.setattr(Renderer, "render", render)
        yield robot


def failing(error):
    def draw():
        raise error

    return draw


def test_a_rendering_is_stored_with_its_page_and_goes_with_it(robot, monkeypatch):
    robot.crawl(APP)
    assert (robot.found("lingonberries"), robot.found("gooseberries")) == ([APP], [f"{APP}more"])
    stored = robot.connections.pages.get(ID)
    assert stored.body.decode() == shell("/app.js")
    assert "lingonberries" in readable(stored, "OtsingBot").text

    monkeypatch.setattr(documents, "PARSER_VERSION", documents.PARSER_VERSION + 1)
    robot.again()
    assert robot.found("lingonberries") == [APP]
    assert robot.opened == [APP]

    blocks.block(robot.connections, APP)
    robot.drain()
    assert (robot.connections.pages.get(ID), robot.found("lingonberries")) == (None, [])


def test_an_application_that_sends_one_shell_for_every_url_is_no_catch_all_site(robot):
    robot.web.otherwise = shell("/app.js")

    def draw():
        number = int(robot.opened[-1].removeprefix(APP).removeprefix("notice/") or 0)
        links = [f"/notice/{n}" for n in range(4 * number + 1, min(4 * number + 5, 40))]
        return page(f"Notice {number}", f"What the council decided in matter {number}", *links)

    robot.draw = draw
    robot.crawl(APP)
    assert len(robot.indexed()) == len(robot.opened) == 40


def test_a_failure_is_tried_again_and_costs_the_page_nothing(robot):
    robot.crawl(APP)
    robot.web[APP], robot.draw = shell("/app-2.js"), failing(RuntimeError("it broke"))
    robot.again()
    assert robot.opened == [APP] * 4
    assert robot.connections.rows.get(Extraction, ID).failure == "it broke"
    assert robot.found("lingonberries") == [APP]

    robot.draw = failing(ExtractionFailed("it never ends", is_lasting=True))
    robot.crawl()
    robot.crawl()
    assert len(robot.opened) == 5

    robot.web[APP] = Reply(status=410)
    robot.again()
    assert robot.connections.rows.get(Extraction, ID) is None


def test_a_missing_browser_is_named_once_and_its_pages_wait(robot, caplog):
    robot.configure(content={"render": "auto", "chromium": "/nowhere/chromium"})
    robot.crawl(APP)
    [line] = [each.message for each in caplog.records if "hromium" in each.message]
    assert "/nowhere/chromium" in line
    assert robot.indexed() == {APP}
    rows = robot.connections.rows
    assert rows.get(Extraction, ID).attempts == 0
    assert rows.get(extraction.StepState, Need.RENDER).fault == line
    assert not extraction.is_busy(rows, Need.RENDER, robot.connections.clock.now())


def test_chromium_is_looked_for_on_the_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OtsingError, match="not on PATH"):
        chromium.find("")
    program = tmp_path / "google-chrome"
    program.write_text("#!/bin/sh\necho No display. >&2\n")
    program.chmod(0o755)
    with pytest.raises(OtsingError, match=r"google-chrome does not start \(No display"):
        chromium.Launcher(chromium.find("")).launch()


def test_a_page_that_changes_while_it_is_drawn_is_not_overwritten(robot):
    robot.draw = failing(ExtractionFailed("later", is_lasting=False))
    robot.crawl(APP)
    connections = robot.connections
    rows, pages = connections.rows, connections.pages
    newer = replace(pages.get(ID), body=b"<p>newer")
    extraction.hasten(rows, connections.clock.now())

    def draw(stored, document):
        pages.put(newer)
        return "<p>older"

    content, events = robot.settings.content, connections.queues.pages
    Extractor(rows, pages, events, content, Need.RENDER, draw).work(Deadline(connections.clock))
    assert pages.get(ID) == newer


def test_a_page_has_one_claimant_and_outlives_it(connections):
    rows = connections.rows
    rows.put(ID, Extraction(ID, Need.OCR, "basis"))
    assert extraction.claim(rows, Need.RENDER, DAY) is None
    assert extraction.claim(rows, Need.OCR, DAY).attempts == 1
    assert extraction.claim(rows, Need.OCR, DAY + 1) is None
    assert extraction.is_busy(rows, Need.OCR, DAY + 1)

    now = DAY + extraction.CLAIM_SECONDS
    second = extraction.claim(rows, Need.OCR, now)
    extraction.fail(rows, second, "locked", now, is_lasting=True)
    assert not extraction.is_busy(rows, Need.OCR, now)
    assert rows.table.totals() == {extraction.counter(Need.OCR, failed=True): 1}
