"""A visitor's audiences: how they are proved, and that others see no trace of their pages."""

import time
from types import SimpleNamespace

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from otsing.access import tokens
from otsing.admin import tokens as admin
from otsing.admin.index import ensure_index
from otsing.connections import embedded
from otsing.index.document import Document
from otsing.model import urls
from otsing.model.document import Content
from otsing.model.errors import OtsingError
from otsing.model.page import Page
from otsing.web import events
from otsing_local.invoke import bound
from tests.support.serving import fronting
from tests.support.stored import store
from tests.web.conftest import Site

SECRET_URL = "http://inner.test/salaries"
PAGES = {
    "http://open.test/": ("Library opening hours", "public"),
    SECRET_URL: ("Library quokka salaries", "staff"),
    "http://board.test/": ("Library minutes", "board"),
}


@pytest.fixture(scope="module")
def estate(tmp_path_factory, opensearch_url, module_index_prefix):
    connections = embedded(tmp_path_factory.mktemp("estate"), opensearch_url, module_index_prefix)
    ensure_index(connections)
    for url, (text, audience) in PAGES.items():
        body, headers = f"<p>{text}".encode(), {"content-type": "text/html"}
        store(connections, Page(url, body, headers, audience=audience))
        document = Document(url, Content(text, main_text=text), size=9, audience=audience)
        connections.index.write({urls.page_id(url): document}, 1)
    connections.index.refresh()
    return Site(connections)


@pytest.fixture
def operator(estate):
    return SimpleNamespace(connections=lambda **_: estate.connections)


def token(estate, *audiences, seconds=600):
    return tokens.issue(estate.connections.rows, audiences, time.time(), seconds)[0]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def total(site, headers=None, **context):
    event = events.get("/api/search", {"q": "library"}, headers)
    event["requestContext"] |= context
    answer = site.send(event)
    return answer.json["total"] if answer.status == 200 else answer.json["error"]["code"]


def test_a_token_shows_its_own_audiences_pages(estate):
    assert total(estate) == total(estate, bearer(token(estate, "guests"))) == 1
    assert total(estate, bearer(token(estate, "staff"))) == 2
    assert total(estate, {"authorization": f"bearer  {token(estate, 'staff', 'board')}"}) == 3


@pytest.mark.parametrize(
    ("path", "parameters", "trace"),
    [
        ("/", {}, "Search 2 pages"),
        ("/", {"q": "library"}, "inner.test"),
        ("/", {"q": "quoka"}, "quokka"),
        ("/api/suggest", {"q": "quo"}, "quokka"),
        ("/servers", {}, "inner.test"),
        ("/api/servers", {"q": "inner"}, "inner.test"),
        ("/help", {}, "salaries"),
        ("/cache", {"url": SECRET_URL}, "quokka"),
    ],
)
def test_only_its_audience_sees_a_trace_of_a_page_and_no_cache_keeps_it(
    estate, path, parameters, trace
):
    own = estate.get(path, bearer(token(estate, "staff")), **parameters)
    assert trace in own.text
    assert own.headers["Cache-Control"] == "private, no-store"
    public = estate.get(path, **parameters)
    assert trace not in public.text
    assert {"Authorization", "Cookie"} <= set(public.headers["Vary"].split(", "))


def test_a_private_copy_is_refused_as_an_unknown_page_is(estate):
    other = bearer(token(estate, "board"))
    refused, unknown = (estate.get("/cache", other, url=x) for x in (SECRET_URL, SECRET_URL + "2"))
    assert (refused.status, refused.text) == (404, unknown.text.replace("salaries2", "salaries"))


def test_a_token_that_is_expired_or_altered_is_refused(estate):
    good = token(estate, "board")
    header, claims = jwt.get_unverified_header(good), {"audiences": ["staff"], "exp": 2**32}
    resigned = jwt.encode(claims, Ed25519PrivateKey.generate(), "EdDSA", header)
    for bad in (
        token(estate, "staff", seconds=-2),
        resigned,
        f"{resigned.rpartition('.')[0]}.{good.rpartition('.')[2]}",
        jwt.encode(claims, None, "none", header | {"alg": "none"}),
    ):
        assert total(estate, bearer(bad)) == "bad_token"
        assert total(estate, {"Cookie": f"otsing_token={bad}"}) == 1
        assert estate.get("/signin", token=bad).status == 401


@pytest.mark.parametrize("value", ["Bearer a.b.c", "Bearer õ\ud800", "Bearer", "Basic YTpi"])
def test_the_credentials_of_a_proxy_in_front_are_passed_over(estate, value):
    assert total(estate, {"Authorization": value}) == 1


def test_tokens_are_revoked_singly_or_by_audience(estate, operator):
    issued = [admin.issue(operator, ["Staff", "interns"], 600, "a label") for _ in range(4)]

    def good():
        return [total(estate, bearer(signed)) == 2 for signed, _ in issued]

    admin.revoke(operator, [issued[0][0], issued[1][1].id])
    assert good() == [False, False, True, True]
    assert admin.revoke(operator, ["interns"]) == [key for _, key in issued[2:]]
    assert not any(good())
    with pytest.raises(OtsingError, match="No token is for 'interns'"):
        admin.revoke(operator, ["interns"])


@pytest.mark.parametrize(
    ("audience", "seconds", "cause"),
    [("public", 9, "need no token"), ("a,b", 9, "not an audience"), ("staff", 0, "lasts from")],
)
def test_a_token_that_makes_no_sense_is_not_issued(operator, audience, seconds, cause):
    with pytest.raises(OtsingError, match=cause):
        admin.issue(operator, [audience], seconds)


def test_only_a_trusted_proxy_or_the_authoriser_names_audiences(estate):
    behind = estate.set(site={"audience_header": "X-Groups", "trusted_proxies": ["192.0.2.0/24"]})
    named = {"X-Groups": "Staff, board", "X-Forwarded-For": "192.0.2.7"}
    assert total(behind, named, identity={"sourceIp": "192.0.2.7"}) == 3
    assert total(behind, named, identity={"sourceIp": "::ffff:192.0.2.7"}) == 3
    assert total(behind, named, identity={"sourceIp": "198.51.100.7"}) == total(behind, named) == 1
    assert total(estate, named, identity={"sourceIp": "192.0.2.7"}) == 1
    assert total(estate, authorizer={"principalId": "a", "audiences": "staff"}) == 2
    assert "X-Groups" in behind.get("/api/servers").headers["Vary"]


def test_the_sign_in_cookie_is_out_of_the_reach_of_scripts_and_other_sites(estate):
    answer = estate.get("/signin", {"X-Forwarded-Proto": "https"}, token=token(estate, "staff"))
    assert (answer.status, answer.headers["Cache-Control"]) == (303, "no-store")
    assert answer.headers["Set-Cookie"].endswith("; HttpOnly; SameSite=Lax; Secure")
    preflight = estate.set(site={"cors_origins": "*"}).get("/api/search", method="OPTIONS").headers
    assert "Authorization" in preflight["Access-Control-Allow-Headers"]
    assert "Access-Control-Allow-Credentials" not in preflight


def test_staff_sign_in_and_out_in_a_browser(estate, browser):
    serving = fronting(bound("search", estate.connections), "127.0.0.1", 0, stage="Prod")
    with serving as url, browser.new_context(locale="en") as context:
        page = context.new_page()
        page.goto(f"{url}/signin?token={token(estate, 'staff')}")
        assert page.url == f"{url}/"
        page.goto(f"{url}/?q=library")
        assert page.locator(".result").count() == 2
        with page.expect_navigation():
            page.get_by_role("button", name="Sign out (staff)").click()
        page.goto(f"{url}/?q=library")
        assert page.locator(".result").count() == 1
