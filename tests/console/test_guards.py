"""Who gets into the console, and what a request must bring."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from otsing.admin import audit, users
from otsing.console import app, sessions, throttle
from otsing.console.guards import is_own_host
from otsing_local.installation import LocalInstallation
from tests.console.visiting import NAME, PASSWORD, Visitor

SIGN_IN = "/console/sign-in"


def test_without_a_session_every_route_leads_to_the_sign_in_page(stranger):
    token = {"csrf_token": stranger.token()}
    for method in ("GET", "POST"):
        for path in {*stranger.routes(method), "/console/nothing", "/nothing"} - {SIGN_IN}:
            answer = stranger.client.open(path, method=method, data=token)
            assert (answer.status_code, answer.location) == (303, SIGN_IN), path


def test_every_change_needs_the_sessions_own_token(user, stranger, installation):
    logged, foreign = audit.latest(installation, 5), stranger.token()
    for path in user.routes("POST"):
        for form in ({}, {"csrf_token": foreign}):
            answer = user.client.post(path, data=form)
            assert answer.status_code == 400 and "out of date" in answer.text, path
    assert audit.latest(installation, 5) == logged


def test_no_get_changes_anything(user, installation):
    logged = audit.latest(installation, 5)
    for path in {*user.routes("GET"), *user.routes("POST")}:
        assert user.client.get(path).status_code < 500, path
    assert audit.latest(installation, 5) == logged


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://localhost:8000"}, 403),  # the public site
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "http://localhost"}, 303),
        ({"Origin": "https://proxy.test", "Sec-Fetch-Site": "same-origin"}, 303),
    ],
)
def test_a_form_from_another_origin_is_refused_even_with_the_token(user, headers, status):
    assert user.post("/resume", headers=headers).status_code == status


@pytest.mark.parametrize(
    ("host", "names", "is_own"),
    [
        ("127.0.0.1:8001", set(), True),
        ("LOCALHOST:9000", set(), True),
        ("[::1]:8001", set(), True),
        ("other.test:8001", {"127.0.0.1"}, False),
        ("localhost.other.test", set(), False),
        ("192.0.2.7:8001", {"127.0.0.1"}, False),
        ("192.0.2.7:8001", {"0.0.0.0"}, True),
        ("other.test", {"0.0.0.0"}, False),
        ("console.test", {"console.test"}, True),
        ("[", set(), False),
        ("", set(), False),
    ],
)
def test_host_names(host, names, is_own):
    assert is_own_host(host, names) == is_own


def test_a_foreign_host_gets_not_even_the_sign_in_page(stranger):
    answer = stranger.get("/sign-in", headers={"Host": "other.test"})
    assert answer.status_code == 400 and "password" not in answer.text


def test_the_cookie_is_kept_from_scripts_and_from_the_public_sites_paths(stranger):
    answer = stranger.sign_in(headers={"X-Forwarded-Proto": "https"})
    flags = set(answer.headers["Set-Cookie"].split("; ")[1:])
    assert flags == {"HttpOnly", "Path=/console", "SameSite=Lax", "Secure"}
    assert answer.headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]


def test_signing_in_leads_to_the_screen_that_was_asked_for_with_a_new_token(stranger):
    form = {"csrf_token": stranger.token(), "name": NAME.upper(), "password": PASSWORD}
    stranger.get("/searches?days=7")
    assert stranger.client.post(SIGN_IN, data=form).location == "/console/searches?days=7"
    assert stranger.client.post("/console/pause", data=form).status_code == 400


def test_failed_sign_ins_are_slowed_and_name_no_user(stranger):
    answers = [stranger.sign_in(name, "wrong") for name in (NAME, NAME, NAME, "nobody")]
    assert all(each.status_code == 403 and "or the password" in each.text for each in answers)
    slowed = stranger.sign_in()
    assert (slowed.status_code, slowed.headers["Retry-After"]) == (429, "2")
    stranger.now += 2
    assert stranger.sign_in().status_code == 303


def test_the_wait_doubles_up_to_its_limit():
    now, waits = [0.0], []
    slowing = throttle.Throttle(lambda: now[0])
    while len(waits) < 10:
        if wait := slowing.admit("a", "here"):
            waits.append(wait)
            now[0] += wait
    assert waits == [2, 4, 8, 16, 32, 64, 128, 256, 300, 300]


def test_attempts_made_at_once_or_under_many_names_gain_nothing():
    slowing = throttle.Throttle(lambda: 1.0)
    with ThreadPoolExecutor(8) as pool:
        waits = list(pool.map(slowing.admit, ["a"] * 50, map(str, range(50))))
    assert waits.count(0) == throttle.FREE_FOR_A_NAME
    waits = [slowing.admit(str(name), "here") for name in range(50)]
    assert waits.count(0) == throttle.FREE_FOR_AN_ADDRESS


def test_an_idle_session_expires_though_a_page_polls(stranger):
    stranger.sign_in()
    stranger.now += sessions.IDLE_SECONDS - 1
    assert stranger.get("/start/progress?site=a.test").status_code == 200
    stranger.now += 1
    assert not stranger.is_signed_in


def test_a_busy_session_expires_too(stranger):
    stranger.sign_in()
    for _ in range(12):
        assert stranger.is_signed_in
        stranger.now += sessions.MAX_SECONDS / 12
    assert not stranger.is_signed_in


def test_a_copy_of_the_cookie_is_useless_after_signing_out(stranger):
    stranger.sign_in()
    cookie = stranger.client.get_cookie("otsing-console-80", path="/console")
    stranger.post("/sign-out")
    stranger.client.set_cookie(cookie.key, cookie.value, path=cookie.path)
    assert not stranger.is_signed_in


def test_a_new_password_or_a_removal_ends_the_users_sessions(stranger, installation):
    users.add(installation, "guest", "first password", "a test")
    stranger.sign_in("guest", "first password")
    assert stranger.is_signed_in
    users.add(installation, "guest", "second password", "a test", replace=True)
    assert not stranger.is_signed_in
    stranger.sign_in("guest", "second password")
    assert stranger.is_signed_in
    users.remove(installation, "Guest", "a test")
    assert not stranger.is_signed_in


@pytest.fixture
def newcomer(tmp_path):
    return Visitor(LocalInstallation(tmp_path, None, print))


def test_the_link_signs_in_once_and_may_make_the_first_user(newcomer):
    link, second = app.link_path(newcomer.console), newcomer.app.test_client()
    assert second.get(f"{link}õ").location == second.head(link).location == SIGN_IN
    assert newcomer.client.get(link).location == "/console/"
    assert second.get(link).location == SIGN_IN

    form = {"name": "first", "password": PASSWORD, "again": PASSWORD}
    assert "differ" in newcomer.post("/account", form | {"again": "another"}).text
    assert newcomer.post("/account", form).status_code == 303
    assert newcomer.post("/account", form | {"name": "second"}).status_code == 403
    assert [user.name for user in users.listed(newcomer.console.installation)] == ["first"]


def test_the_link_is_void_after_a_day_or_once_there_is_a_user(newcomer, stranger):
    link = app.link_path(newcomer.console)
    newcomer.now += sessions.LINK_SECONDS
    assert newcomer.client.get(link).location == SIGN_IN
    assert stranger.client.get(app.link_path(stranger.console)).location == SIGN_IN
