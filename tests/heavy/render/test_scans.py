"""OCR as a step of a crawl, with a real Tesseract."""

from otsing import ocr
from tests.support.scripted import scanned
from tests.support.web import Reply

SCAN = "http://town.test/decision.pdf"


def test_a_stored_scan_is_read_once_when_the_setting_is_turned_on(robot, web, monkeypatch):
    readings, read = [], ocr.read
    monkeypatch.setattr(ocr, "read", lambda *given: readings.append(1) or read(*given))
    body = scanned("The council approves the ferry")
    web[SCAN] = Reply(body, headers={"Content-Type": "application/pdf"})
    robot.crawl(SCAN)
    assert robot.found("ferry") == []

    robot.configure(content={"ocr": True})
    robot.crawl()
    assert (robot.found("ferry"), web.fetched()) == ([SCAN], [SCAN])
    robot.again()
    assert (robot.found("ferry"), len(readings)) == ([SCAN], 1)
