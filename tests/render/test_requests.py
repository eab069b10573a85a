"""What a page may ask for, and which drawings may stand for it. No browser runs here."""

import pytest

from otsing.fetch.http import FetchResponse
from otsing.model.clock import Clock
from otsing.model.document import Content, Need, ParsedDocument, Rejection
from otsing.model.page import Page
from otsing.model.settings import validate
from otsing.render import hosts, resources
from otsing.render.renderer import failure_of
from otsing.render.resources import Missing, PageResources, ScriptCache, may_ask_for
from otsing.render.tab import PageRequest, Resource

SITE = "https://a.test/"
SETTINGS = validate(
    {
        "logins": [
            {"url": f"{SITE}{name}/", "kind": "header", "secret": "KEY", "audience": name}
            for name in ("staff", "board", "public")
        ]
    },
    "The test",
)


class Server:
    def __init__(self, rows):
        self.rows, self.scripts, self.requests = rows, ScriptCache(Clock()), []

    def page(self, audience="public"):
        page = Page(SITE, b"", audience=audience)
        return PageResources(page, self.rows, SETTINGS, self.scripts, self.get)

    def get(self, request):
        self.requests.append(request)
        headers = {"content-type": "text/plain", "set-cookie": "a=b", "content-encoding": "br"}
        return FetchResponse(200, headers, b"body", False, "192.0.2.1", False)


@pytest.fixture
def server(connections):
    return Server(connections.rows)


def asking(url, *, is_script=False, **headers):
    return PageRequest(url, "GET", headers, is_script)


@pytest.mark.parametrize(
    ("page", "audience", "path", "allowed"),
    [
        (f"{SITE}staff/app", "staff", "staff/data", True),
        (f"{SITE}staff/app", "staff", "app.js", True),
        (f"{SITE}staff/app", "staff", "board/data", False),
        (SITE, "public", "staff/data", False),
        (SITE, "public", "public/data", True),
        ("https://b.test/", "public", "public/data", False),
    ],
)
def test_a_login_serves_only_its_own_pages(page, audience, path, allowed):
    assert may_ask_for(Page(page, b"", audience=audience), SITE + path, SETTINGS) == allowed


def test_scripts_are_kept_across_pages_of_one_audience_and_data_is_not(server):
    for audience in ("public", "public", "staff"):
        page = server.page(audience)
        for _ in range(2):
            page.fetch(asking(f"{SITE}app.js", is_script=True))
            page.fetch(asking(f"{SITE}data"))
    paths = [request.url.removeprefix(SITE) for request in server.requests]
    assert paths == ["app.js", "data", "data", "app.js", "data"]


def test_the_cache_drops_what_was_least_recently_used_and_what_is_old(monkeypatch):
    monkeypatch.setattr(resources, "CACHE_BYTES", 25_000)
    page, later = Page(SITE, b""), Page(SITE, b"", fetched_at=resources.CACHE_SECONDS)
    cache, script = ScriptCache(Clock(lambda: 0)), Resource(200, {}, bytes(10_000))
    for name in "abac":
        _ = cache.get(page, name) or cache.put(page, name, script)
    assert [name for name in "abc" if cache.get(page, name)] == ["a", "c"]
    assert cache.get(later, "a") is None


def test_only_the_headers_that_are_the_pages_own_pass(server):
    sent = {"accept": "text/csv", "authorization": "Key 1", "cookie": "a=b", "x-odd": "õ"}
    answer = server.page().fetch(asking(f"{SITE}data", **sent))
    server.page("staff").fetch(asking(f"{SITE}staff/data", **sent))
    assert [request.headers for request in server.requests] == [
        ["accept: text/csv", "authorization: Key 1"],
        ["accept: text/csv"],
    ]
    assert answer == Resource(200, {"content-type": "text/plain"}, b"body")


@pytest.mark.parametrize(
    ("url", "limit"),
    [(SITE + "{}", resources.MAX_REQUESTS), ("https://{}.b.test/", resources.MAX_HOSTS)],
)
def test_a_page_has_only_so_many_requests_and_hosts(server, url, limit):
    page = server.page()
    answers = [page.fetch(asking(url.format(number))) for number in range(limit + 1)]
    assert all(answers[:-1]) and not answers[-1]
    assert f"limit of {limit}" in page.missing[0].reason


SHELL = ParsedDocument(Content(title="App"), needs=(Need.RENDER,))
NOTICE = ParsedDocument(Content(title="App", main_text="Something went wrong"))
ARTICLE = ParsedDocument(Content(main_text=" ".join(map(str, range(100)))))
NOT_FOUND = ParsedDocument(rejection=Rejection.ERROR_PAGE)
OUTAGE = Missing(f"{SITE}data", "HTTP 500", is_own=True, is_lasting=False)
DISALLOWED = Missing(f"{SITE}data", "disallowed by robots.txt", is_own=True, is_lasting=True)
ADVERT = Missing("https://b.test/", "name not found", is_own=False, is_lasting=False)


@pytest.mark.parametrize(
    ("drawn", "missing", "verdict"),
    [
        (ARTICLE, [OUTAGE, DISALLOWED], "stored"),
        (NOTICE, [ADVERT, DISALLOWED], "stored"),
        (NOTICE, [OUTAGE], "again soon"),
        (SHELL, [], "stored"),
        (SHELL, [ADVERT], "again soon"),
        (SHELL, [ADVERT, DISALLOWED], "lasting"),
        (NOT_FOUND, [ADVERT], "stored"),
        (NOT_FOUND, [OUTAGE], "again soon"),
        (NOT_FOUND, [DISALLOWED], "lasting"),
    ],
)
def test_a_drawing_that_may_show_our_trouble_is_not_stored(drawn, missing, verdict):
    failure = failure_of(SHELL, drawn, missing, is_cut_short=False)
    assert verdict == (
        "stored" if not failure else "lasting" if failure.is_lasting else "again soon"
    )


def test_hosts_are_remembered_by_what_the_browser_has_found(connections):
    rows = connections.rows
    hosts.note(rows, "app.test", has_drawn=True)
    for _ in range(hosts.MAX_FRUITLESS):
        assert not hosts.is_fruitless(rows, "gallery.test")
        hosts.note(rows, "gallery.test", has_drawn=False)
        hosts.note(rows, "app.test", has_drawn=False)
    assert hosts.is_fruitless(rows, "gallery.test") and not hosts.is_fruitless(rows, "app.test")
    assert hosts.scripted(rows) == ["app.test"]
