"""The table that the robot's reading of HTTP is held to is Chromium's own verdict."""

from tests.support import chromium
from tests.support.odd_answers import BODY, READ, REFUSED, serving

_FETCH = "name => fetch(name).then(answer => answer.text()).catch(() => null)"


def test_chromium_reads_and_refuses_what_the_table_says():
    with serving() as port, chromium.launched() as browser:
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}/")
        verdicts = {name: page.evaluate(_FETCH, name) for name in READ | REFUSED}
    assert verdicts == dict.fromkeys(READ, BODY.decode()) | dict.fromkeys(REFUSED)
