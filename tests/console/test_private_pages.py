"""What the console shows of a page behind a login: an admin no text, and the others nothing."""

import pytest

from otsing.admin import blocks, catalogue
from otsing.admin.roles import Role
from otsing.model import settings
from otsing_local.installation import LocalInstallation
from tests.console.visiting import Visitor
from tests.support import small_site

SITE = "http://a.test"
PAYROLL = f"{SITE}/staff/secret-payroll"
PAGES = {
    f"{SITE}/": ("Front", 'Fees rise. <a href="/lost">An open link</a>'),
    f"{SITE}/secret-blocked": ("Secret blocked page", "Erased."),
    PAYROLL: (
        "Secret title",
        """Salaries rise. <a href="/">Secret words</a> <a href="/lost">Secret words</a>
        <a href="/secret-lost">Secret words</a> <a href="/secret-unfetched">Secret words</a>
        <a href="http://secret.a.test/">Secret words</a>""",
    ),
}
SCREENS = [
    "/",
    "/sites",
    "/site?host=a.test",
    "/urls",
    "/urls?format=csv",
    "/broken-links",
    "/broken-links?host=a.test",
    "/broken-links?format=csv",
    "/page",
    "/page?url=a.test/",
    "/page?url=a.test/lost",
    "/searches/query?q=rise",
    "/fields",
]


@pytest.fixture(scope="module", autouse=True)
def crawled(installation):
    login = {"url": f"{SITE}/staff/", "user": "robot", "secret": "KEY", "audience": "staff"}
    pin = {"queries": ["pay"], "url": PAYROLL, "title": "A typed title"}
    file = settings.validate({"logins": [login], "search": {"pins": [pin]}}, "The file")
    LocalInstallation(installation.folder, file, print).apply_settings()
    small_site.store(installation, PAGES)
    small_site.store(installation, {}, [(f"{SITE}/lost", 404, "")])
    blocks.block_addresses(installation, [f"{SITE}/secret-blocked"])
    catalogue.replace_all(installation, [catalogue.Entry(PAYROLL, "A typed title")], seeded=False)


def test_an_admin_sees_its_title_and_links_but_not_its_text(user):
    shown = user.get("/page", query_string={"url": PAYROLL}).text
    assert "Secret title" in shown and "Salaries" not in shown
    assert "Fees rise" in user.get("/page?url=a.test/").text
    broken = user.get("/broken-links").text
    assert "Secret words" in broken and "link to 1 broken URL" in broken
    assert "secret-unfetched" in user.get("/urls").text


def test_the_first_run_offers_no_host_that_only_it_links_to(user):
    assert "secret.a.test" not in user.get("/start/hosts?site=a.test").text


@pytest.mark.parametrize("role", [Role.VIEWER, Role.EDITOR])
def test_the_others_see_neither_it_nor_what_only_it_leads_to(installation, role):
    visitor = Visitor.in_role(installation, role)
    for screen in SCREENS:
        answer = visitor.get(screen)
        assert answer.status_code == 200 and "secret" not in answer.text.lower(), screen
    broken = visitor.get("/broken-links").text
    assert "An open link" in broken and "these broken URLs" in broken  # with no count of all
    assert "Linked from 1 page<" in visitor.get("/page?url=a.test/lost").text
    for url in (PAYROLL, f"{SITE}/secret-unfetched", f"{SITE}/staff/no-such-page"):
        shown = visitor.get("/page", query_string={"url": url}).text
        assert "only an admin" in shown and "Secret" not in shown


@pytest.mark.parametrize("screen", ["/catalogue", "/pins", "/searches/query?q=pay"])
def test_its_entry_and_its_pin_are_only_for_those_who_edit_them(installation, screen):
    assert "A typed title" in Visitor.in_role(installation, Role.EDITOR).get(screen).text
    assert "A typed title" not in Visitor.in_role(installation, Role.VIEWER).get(screen).text


@pytest.mark.parametrize("path", ["/pins/pin", "/searches/mark"])
def test_nor_can_an_editor_learn_of_it_by_pinning_or_marking_it(installation, path):
    editor = Visitor.in_role(installation, Role.EDITOR)
    answer = editor.post(path, {"q": "pay", "url": PAYROLL}, follow_redirects=True)
    assert "only an admin" in answer.text
