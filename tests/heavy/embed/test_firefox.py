"""The search box in Firefox, on another origin and under a strict policy."""

import json

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.heavy.embed.firefox import launched, until

BOX = "document.querySelector('otsing-search').shadowRoot"


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with launched(tmp_path_factory.mktemp("firefox")) as firefox:
        yield firefox
        assert [error for error in firefox.errors if not error.startswith("Cross-Origin")] == []


def shows(firefox, selector, text):
    found = f"{BOX}.querySelector('{selector}')?.textContent ?? ''"
    return until(lambda: text in firefox.evaluate(found))


def test_a_search_by_keyboard_in_the_dialog_at_a_phone_s_width(firefox, service):
    firefox.resize(width=360, height=740)
    firefox.goto(service.host_page('mode="dialog"', lang="et"))
    until(lambda: firefox.evaluate(f"Boolean({BOX})"))
    firefox.press("/", *"katus")
    shows(firefox, ".status", "tulemust")
    assert firefox.evaluate("location.search") == "?q=katus"
    assert firefox.evaluate(f"getComputedStyle({BOX}.querySelector('.form')).display") == "flex"
    assert firefox.evaluate(f"{BOX}.querySelector('.body').scrollWidth") <= 360

    firefox.evaluate(Axe().axe_script)
    violations = firefox.evaluate(
        "axe.run({preload: false}).then(x => JSON.stringify(x.violations))"
    )
    assert json.loads(violations) == []

    firefox.evaluate("addEventListener('click', (event) => event.preventDefault())")
    firefox.press("ArrowDown", "ArrowDown", "Enter")
    service.has_counted("katus", 2, firefox.evaluate(f"{BOX}.activeElement.href"))
    firefox.press("Escape")
    until(lambda: firefox.evaluate(f"!{BOX}.querySelector('dialog').open && !location.search"))


def test_a_shared_address_back_and_an_origin_that_is_not_allowed(firefox, service):
    firefox.goto(service.host_page('key="s"') + "?q=%C5%A1okloaad")
    shows(firefox, ".notice", "šokolaad")
    firefox.press("s", *"fees", "Enter")
    shows(firefox, ".title", "What things cost")
    firefox.evaluate("history.go(-1)")
    until(lambda: firefox.evaluate(f"{BOX}.querySelector('input').value") != "fees")

    service.allow()
    firefox.goto(service.host_page() + "?q=katus")
    shows(firefox, ".status", "cors_origins")
