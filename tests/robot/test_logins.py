"""Pages behind a login, on the fetching side."""

import gzip
import io
from base64 import b64encode

import pytest

from otsing.admin import targets
from otsing.connections import embedded
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.warc.exporting import Exported, export_to
from otsing.warc.importing import Imported, import_file
from otsing.warc.intake import Intake
from otsing.warc.writing import WarcWriter
from otsing_local.invoke import invoke
from tests.support.web import Reply, page, redirect

FRONT, STAFF, OPEN = "http://a.test/", "http://a.test/staff/", "http://a.test/open"
PLANS, PAY = f"{STAFF}plans", f"{STAFF}pay"
PRIVATE = {STAFF, PLANS, PAY}
SECRET, SESSION = "hünter2-pass", "s3ss10n-0123456789"
BASIC = b64encode(f"robot:{SECRET}".encode()).decode()
LOGIN = {"url": STAFF, "user": "robot", "secret": "STAFF_PASSWORD", "audience": "staff"}


def guarded(body):
    return lambda x: body if x.headers.get("authorization") == f"Basic {BASIC}" else Reply("", 401)


def audiences(robot):
    """By the index, which the stored pages and the rows must agree with."""
    found = {x.url: x.audience for x in robot.connections.index.documents.values()}
    for url, audience in found.items():
        stored = robot.connections.pages.get(urls.page_id(url))
        assert stored.audience == robot.record(url).audience == audience
    return found


def exported(robot):
    file, connections = io.BytesIO(), robot.connections
    writer = WarcWriter(file, "all.warc", gzipped=False)
    export_to(writer, connections.rows, connections.pages, Exported(), private=True)
    return file.getvalue()


@pytest.fixture
def site(web, monkeypatch):
    monkeypatch.setenv("STAFF_PASSWORD", SECRET)
    web[FRONT], web[OPEN] = page("Front", "welcome", STAFF, OPEN), page("Open", "for all")
    links = f'<a href="{OPEN}">merger</a> <a href="{PLANS}">roadmap</a>'
    web[STAFF] = guarded(page("Staff", links, PAY))
    web[PLANS], web[PAY] = guarded(page("Plans", "zebra")), guarded(page("Pay", "salaries"))


@pytest.fixture
def signed_in(fetcher, site):
    fetcher.configure(logins=[LOGIN])
    return fetcher


def test_a_login_and_its_cookies_stay_under_its_prefix(signed_in, web, tmp_path):
    outside = ["/staffroom", "/Staff/", "/staff/..%2Fx", "/staff/%2e%2e/y", "/staff/out"]
    web[FRONT] = page("Front", "welcome", STAFF, *outside, "http://a.test:81/staff/")
    web[f"{STAFF}out"] = redirect("/landing", 302, **{"Set-Cookie": f"id={SESSION}; Path=/"})
    web[PAY] = lambda request: page("Debug", f"{request.headers} {SECRET}")
    signed_in.crawl(FRONT, "http://a.test:81/")

    def carrying(name):
        return {request.url for request in web.log if name in request.headers}

    assert carrying("authorization") == {*PRIVATE, f"{STAFF}out"}
    assert PAY in carrying("cookie") <= PRIVATE
    assert {f"{FRONT}landing", "http://a.test:81/staff/"} <= set(web.fetched())
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    kept = [gzip.decompress(x) if x.startswith(b"\x1f\x8b") else x for x in files]
    for secret in (SECRET, BASIC, SESSION):
        assert not any(secret.encode() in data for data in [*kept, exported(signed_in)])


@pytest.mark.parametrize(
    ("header", "secret", "sent"),
    [
        (None, "Bearer abc", ("authorization", "Bearer abc")),
        (None, "X-Key: abc\n", ("x-key", "abc")),
        (None, "id=abc; b=2", ("cookie", "id=abc; b=2")),
        ("X-Key", "a: b", ("x-key", "a: b")),
    ],
)
def test_a_header_login_sends_its_secret(fetcher, web, monkeypatch, header, secret, sent):
    monkeypatch.setenv("STAFF_PASSWORD", secret)
    fetcher.configure(logins=[LOGIN | {"kind": "header", "header": header}])
    fetcher.crawl(STAFF)
    assert sent in web.log[-1].headers.items()


@pytest.mark.parametrize(
    "answer",
    [
        Reply("", 401),
        Reply("", 403),
        lambda request: redirect(f"/login?next={request.path}", 302),
        redirect("/staff/sign-in", 302),
        redirect("/", 302),
        page("Sign in", '<input type="password">'),
        None,
    ],
)
def test_a_login_that_stops_working_is_reported_and_deletes_nothing(
    signed_in, web, clock, monkeypatch, answer
):
    signed_in.crawl(FRONT)
    before, working = audiences(signed_in), dict(web)
    web[f"{STAFF}sign-in"] = page("Sign in", '<input type="password">')
    if answer:
        web.update(dict.fromkeys(PRIVATE, answer))
    else:
        monkeypatch.delenv("STAFF_PASSWORD")
    for _ in range(3):
        clock.pass_days(5)
        signed_in.again()
    assert audiences(signed_in) == before
    assert b"zebra" in signed_in.connections.pages.get(urls.page_id(PLANS)).body
    assert list(signed_in.status().failing_logins) == [STAFF]
    assert "STAFF_PASSWORD" in signed_in.status().notices[0]
    assert "login" in signed_in.why(PLANS)

    web.update(working)
    monkeypatch.setenv("STAFF_PASSWORD", SECRET)
    signed_in.crawl()
    assert signed_in.status().notices == []


def test_a_wrong_password_is_reported_from_the_first_crawl(signed_in, monkeypatch):
    monkeypatch.setenv("STAFF_PASSWORD", "wrong")
    signed_in.crawl(FRONT)
    assert signed_in.status().failing_logins == {STAFF: 1}
    assert "its login was refused (HTTP 401)" in signed_in.why(STAFF)


@pytest.mark.parametrize("status", [403, 404])
def test_under_a_login_that_works_a_page_goes_at_once(signed_in, web, status):
    signed_in.crawl(FRONT)
    web[PAY] = Reply("", status)
    signed_in.again()
    assert signed_in.stored() == {FRONT, OPEN, STAFF, PLANS}
    assert signed_in.status().notices == []


def test_a_private_page_gives_anchor_text_only_to_its_own_audience(signed_in):
    signed_in.crawl(FRONT)
    invoke("rank", {}, signed_in.connections)
    signed_in.drain()
    entries = {x.url: x for x in signed_in.connections.index.documents.values()}
    assert [anchor.text for anchor in entries[OPEN].signals.anchors] == ["link"]
    assert [anchor.text for anchor in entries[PLANS].signals.anchors] == ["roadmap"]
    assert f'Linked from 2 pages:   {FRONT} ("link")   {STAFF} ("merger")' in signed_in.why(OPEN)


def test_stored_pages_follow_the_logins(fetcher, web, site):
    def under(*logins):
        fetcher.configure(logins=logins)
        fetcher.crawl()
        return audiences(fetcher).get(PAY)

    web[STAFF], web[PAY] = page("Staff", "open by mistake", PAY), page("Pay", "salaries")
    fetcher.crawl(FRONT)
    assert audiences(fetcher)[PAY] == "public"
    web[PAY] = Reply("", 500)  # so that no visit can settle it
    assert under(LOGIN) == "staff"
    web[PAY] = guarded(page("Pay", "salaries"))
    inner = LOGIN | {"url": PAY, "audience": "hr"}
    assert under(LOGIN, inner) == "hr"
    web[PAY] = Reply("", 500)
    assert under(LOGIN) is None  # two audiences claim it
    assert under(LOGIN | {"audience": "public"}) == under() == "hr"
    web[PAY] = guarded(page("Pay", "salaries"))
    assert under(LOGIN | {"audience": "public"}) == "public"


def test_a_warc_file_keeps_pages_private(signed_in, clock, tmp_path):
    signed_in.crawl(FRONT)
    data = exported(signed_in)

    def imported(connections, data):
        intake = Intake(connections.rows, connections.pages, connections.queues.pages, clock.clock)
        import_file(intake, io.BufferedReader(io.BytesIO(data)), Imported())
        return {url: connections.pages.get(urls.page_id(url)).audience for url in (OPEN, PAY)}

    wanted = {OPEN: "public", PAY: "staff"}
    assert imported(embedded(tmp_path / "other", ""), data) == wanted
    signed_in.configure()
    clock.pass_days(1)
    unmarked = data.replace(b"Otsing-Audience", b"Other-Field").replace(b"Date: 2", b"Date: 3")
    assert imported(signed_in.connections, unmarked.replace(b"salaries", b"new rate")) == wanted


@pytest.mark.parametrize("seed", ["https://robot:hunter2@a.ee/staff/", "robot:hunter2@a.ee"])
def test_credentials_in_a_seed_point_to_the_setting(seed, tmp_path):
    (tmp_path / "seeds").write_text(f"b.ee\n{seed}\n")
    for given in ([seed], None), ([], tmp_path / "seeds"):
        with pytest.raises(OtsingError, match=r"\[\[logins\]\]") as error:
            targets.all_seeds(*given)
        assert "hunter2" not in str(error.value)
