"""Pages that their site announces."""

import json
import random

import pytest

from otsing.model import urls
from otsing.model.indexnow import MAX_URLS, Announcement, BadAnnouncement
from otsing_local.invoke import invoke
from tests.support.robot import gaps, one_request_a_batch
from tests.support.web import Reply, page

FRONT, KEY = "http://a.test/", "0123-abcd-EFGH"
OLD, GONE, NEW, STAFF = (FRONT + x for x in ("old", "gone", "news/new", "staff/"))
KEY_FILE = f"{FRONT}{KEY}.txt"
LOGIN = {"url": STAFF, "user": "robot", "secret": "PASSWORD", "audience": "staff"}


@pytest.fixture
def site(fetcher, web, monkeypatch):
    monkeypatch.setenv("PASSWORD", "a-long-secret")
    web[FRONT] = page("Front", "hello", OLD, GONE)
    web[OLD], web[GONE], web[NEW] = page("Old", "first"), page("Gone", "soon"), page("New", "fire")
    web[KEY_FILE] = Reply(f"\ufeff{KEY}\r\n", headers={"Content-Type": "text/plain"})
    fetcher.crawl(FRONT)
    web.log.clear()


def get(robot, url, key=KEY, **more):
    event = {"httpMethod": "GET", "queryStringParameters": {"url": url, "key": key, **more}}
    return invoke("indexnow", event, robot.connections)["statusCode"]


def post(robot, *listed, **more):
    body = json.dumps({"host": "a.test", "key": KEY, "urlList": listed, **more})
    return invoke("indexnow", {"httpMethod": "POST", "body": body}, robot.connections)["statusCode"]


def entries(robot):
    return {x.url: x for x in robot.connections.index.documents.values()}


@pytest.mark.parametrize("slow", [False, True], ids=["at once", "a request a batch"])
def test_a_new_a_changed_and_a_deleted_page_show(fetcher, web, site, monkeypatch, slow):
    if slow:
        one_request_a_batch(monkeypatch)
    web[OLD], web[GONE] = page("Old", "second"), Reply("", 404)
    assert post(fetcher, GONE, NEW, OLD) == 202
    fetcher.crawl()
    assert entries(fetcher).keys() == {FRONT, OLD, NEW}
    assert "second" in entries(fetcher)[OLD].content.main_text
    assert get(fetcher, OLD) == 200
    fetcher.crawl()
    assert (web.fetched().count(KEY_FILE), web.fetched()[-1]) == (1, OLD)


def test_announced_urls_go_first_and_politely(fetcher, web, site):
    fetcher.configure(crawl={"delay": 0.05})
    waiting = [f"{FRONT}p{n}" for n in range(5)]
    get(fetcher, NEW)
    fetcher.crawl(*waiting)
    assert web.fetched()[:2] == [KEY_FILE, NEW]
    assert min(gaps(web.log)["a.test"]) >= 0.05


@pytest.mark.parametrize("file", [Reply("", 404), Reply("", 500), f"<p>{KEY}</p>", "another-key"])
def test_nothing_is_fetched_for_a_wrong_key(fetcher, web, site, file):
    web[KEY_FILE] = file
    post(fetcher, *(f"{NEW}{n}" for n in range(150)))
    fetcher.crawl()
    assert web.fetched() == [KEY_FILE]
    assert "IndexNow announcement for its host was refused" in fetcher.why(NEW)


def test_wrong_keys_are_tried_five_in_ten_minutes_and_lock_no_key_out(fetcher, web, site, clock):
    get(fetcher, OLD)
    fetcher.crawl()
    clock.offset += 601
    web.log.clear()
    for _ in range(2):
        statuses = [get(fetcher, NEW, f"wrong-key-{n}") for n in range(8)]
        fetcher.crawl()
    assert (len(web.log), statuses.count(403), statuses.count(429)) == (5, 1, 7)
    assert get(fetcher, NEW) == 200
    fetcher.crawl()
    assert NEW in entries(fetcher)
    clock.offset += 601
    assert get(fetcher, NEW, "a-later-key") == 202


@pytest.mark.parametrize(("status", "is_kept"), [(404, False), (500, True)])
def test_a_key_is_checked_again_after_a_day(fetcher, web, site, clock, status, is_kept):
    get(fetcher, OLD)
    fetcher.crawl()
    web[KEY_FILE] = Reply("", status)
    clock.pass_days(1.1)
    get(fetcher, NEW)
    fetcher.crawl()
    assert (NEW in entries(fetcher)) == is_kept


def test_an_announcement_widens_no_scope_and_passes_no_budget(fetcher, web, site, clock):
    web[f"{FRONT}robots.txt"] = "User-agent: *\nDisallow: /secret"
    clock.pass_days(1.1)
    fetcher.configure(scope={"exclude": ["/tmp/"]}, crawl={"max_pages_per_host": 3})
    assert get(fetcher, "http://b.test/") == post(fetcher, NEW, f"{FRONT}tmp/x") == 202
    fetcher.crawl()
    assert web.fetched() == [KEY_FILE]
    fetcher.configure()
    assert get(fetcher, f"{FRONT}secret") == 200
    fetcher.crawl()
    assert web.fetched() == [KEY_FILE, NEW]


def test_it_makes_nothing_public_and_the_key_file_gets_no_login(fetcher, web, site):
    pay, later, inner = f"{FRONT}uploads/pay", f"{FRONT}uploads/later", f"{STAFF}key.txt"
    web[STAFF], web[pay], web[later] = page("Staff", "in", pay), page("Pay", "x"), page("L", "y")
    web[inner] = lambda request: KEY if "authorization" in request.headers else Reply("", 401)
    fetcher.configure(logins=[LOGIN])
    fetcher.crawl(STAFF)
    web[STAFF] = page("Staff", "in", pay, later)
    post(fetcher, later, pay, STAFF, NEW)
    fetcher.crawl()
    private = {url for url, entry in entries(fetcher).items() if entry.audience == "staff"}
    assert (private, NEW in entries(fetcher)) == ({STAFF, pay, later}, True)
    get(fetcher, STAFF, keyLocation=inner)
    fetcher.crawl()
    assert (web.log[-1].url, web.log[-1].status) == (inner, 401)


@pytest.mark.parametrize(
    ("listed", "more", "status"),
    [
        ([NEW], {"keyLocation": f"{FRONT}news/key.txt"}, 202),
        ([NEW], {"host": "A.test:80", "keyLocation": None}, 202),
        ([OLD], {"keyLocation": f"{FRONT}news/key.txt"}, 422),
        ([f"{FRONT}news/../old"], {"keyLocation": f"{FRONT}news/key.txt"}, 422),
        ([NEW], {"keyLocation": "http://b.test/key.txt"}, 422),
        ([NEW, "http://a.test.example/"], {}, 422),
        ([NEW], {"host": "b.test"}, 422),
        ([NEW], {"key": "short"}, 422),
        ([NEW], {"key": "../../etc/x"}, 422),
        ([], {}, 400),
        (["/news"], {}, 400),
        ([NEW], {"key": 12345678}, 400),
        ([NEW] * (MAX_URLS + 1), {}, 400),
    ],
)
def test_the_statuses_of_the_specification(fetcher, listed, more, status):
    assert post(fetcher, *listed, **more) == status


def test_any_body_is_refused_or_stays_on_its_keys_host():
    chance = random.Random(24)
    good = json.dumps({"host": "a.test", "key": KEY, "keyLocation": KEY_FILE, "urlList": [NEW]})
    taken = 0
    for _ in range(2000):
        at = chance.randrange(len(good))
        piece = chance.choice(["", "@", "\\\\", "\\ud800", "/", ":", "[", "?", "#", "..", '"', "é"])
        try:
            found = Announcement.of_json((good[:at] + piece + good[at + 1 :]).encode())
        except BadAnnouncement:
            continue
        taken += 1
        assert {urls.host(url) for url in found.urls} == {found.host} == {"a.test"}
    assert taken > 100
