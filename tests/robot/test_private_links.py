"""URLs outside every login, to which only private pages lead."""

import random
from dataclasses import replace
from functools import reduce

import pytest

from otsing.frontier import referrals
from otsing.model import urls
from otsing.model.clock import Deadline
from otsing.model.url_record import Referral, UrlRecord
from otsing.process import maintenance
from otsing.search import request, searcher
from tests.search.corpus import snapshot_of
from tests.support.web import Reply, page, redirect

FRONT, NEWS, STAFF, BOARD = (f"http://a.test/{x}" for x in ("", "news", "staff/", "board/"))
PAY, NOTES, DEEP = (f"http://a.test/uploads/9f3a/{x}" for x in ("pay", "notes", "deep"))
SITEMAP = "http://a.test/sitemap.xml"


def login(url, audience):
    return {"url": url, "user": "robot", "secret": "PASSWORD", "audience": audience}


LOGINS = [login(STAFF, "staff"), login(BOARD, "board")]


def private(robot):
    documents = robot.connections.index.documents.values()
    assert {x.url for x in documents} == robot.stored()
    return {x.url: x.audience for x in documents if x.audience != "public"}


def apply(robot, **settings):
    """As `otsing settings apply` does: nothing is fetched."""
    robot.configure(**settings)
    connections = robot.connections
    maintenance.start_tasks(connections.rows, connections.queues.tasks, connections.clock.now())
    robot.drain()


def name_in_sitemap(web, url):
    web[f"{FRONT}robots.txt"] = f"Sitemap: {SITEMAP}"
    body = f"<urlset><url><loc>{url}</loc></url></urlset>"
    web[SITEMAP] = Reply(body, headers={"Content-Type": "application/xml"})


@pytest.fixture(autouse=True)
def site(web, monkeypatch):
    """The uploads link to each other, and every page has the site's menu."""
    monkeypatch.setenv("PASSWORD", "a-long-secret")
    web[FRONT], web[NEWS] = page("Front", "welcome", STAFF, BOARD, NEWS), page("News", "open")
    web[STAFF], web[BOARD] = page("Staff", "inside", FRONT, NEWS, PAY), page("Board", "minutes")
    web[PAY], web[NOTES] = page("Pay", "salaries", NOTES, NEWS), page("Notes", "cuts", PAY, DEEP)
    web[DEEP] = page("Deep", "names", FRONT)


HIDDEN = {STAFF: "staff", BOARD: "board", PAY: "staff", NOTES: "staff", DEEP: "staff"}


def test_what_only_a_private_page_leads_to_has_its_audience(fetcher, web):
    fetcher.configure(logins=LOGINS)
    fetcher.crawl(STAFF)
    fetcher.crawl(FRONT)
    assert private(fetcher) == HIDDEN
    assert "only private pages lead to it" in fetcher.why(DEEP)
    assert all("authorization" not in x.headers for x in web.log if "uploads" in x.url)
    fetcher.again()
    assert private(fetcher) == HIDDEN


@pytest.mark.parametrize(
    "hop",
    [redirect(PAY, 302), page("", head=f'<meta http-equiv=refresh content="0; url={PAY}">')],
    ids=["redirect", "refresh"],
)
def test_so_has_what_a_private_seed_redirects_to(fetcher, web, hop):
    web[STAFF] = hop
    fetcher.configure(logins=LOGINS[:1])
    fetcher.crawl(FRONT, STAFF)
    assert private(fetcher).keys() == {PAY, NOTES, DEEP}
    apply(fetcher, logins=LOGINS)
    assert private(fetcher).keys() == {PAY, NOTES, DEEP, BOARD}


@pytest.mark.parametrize("namer", ["page", "redirect", "sitemap", "seed"])
def test_it_is_public_once_something_public_names_it(fetcher, web, namer):
    fetcher.configure(logins=LOGINS)
    fetcher.crawl(FRONT)
    if namer == "sitemap":
        name_in_sitemap(web, PAY)
    elif namer != "seed":
        web[NEWS] = page("News", "published", PAY) if namer == "page" else redirect(PAY)
    fetcher.crawl(PAY) if namer == "seed" else fetcher.again()
    assert private(fetcher) == {STAFF: "staff", BOARD: "board"}


def test_either_of_two_audiences_may_find_what_both_lead_to(fetcher, web):
    web[BOARD] = page("Board", "minutes", DEEP)
    fetcher.configure(logins=LOGINS)
    fetcher.crawl(FRONT)
    assert private(fetcher) == HIDDEN | {DEEP: "board|staff"}


@pytest.mark.parametrize("hurried", [False, True], ids=["at once", "a step a message"])
def test_a_login_over_crawled_pages_hides_what_only_they_lead_to(
    fetcher, web, monkeypatch, hurried
):
    """The staff's page was the first to find the news, which never leaves the public index."""
    download, listed = f"{STAFF}download", f"{FRONT}listed"
    web[STAFF], web[download] = page("Staff", "inside", NEWS, listed, download), redirect(PAY)
    web[listed] = page("Listed", "only in the sitemap")
    name_in_sitemap(web, listed)
    fetcher.crawl(STAFF)
    fetcher.crawl(FRONT)
    index, hidden = fetcher.connections.index, set()
    write = index.write

    def watched(changes, *rest):
        hidden.update(id for id, x in changes.items() if not x or x.audience != "public")
        return write(changes, *rest)

    monkeypatch.setattr(index, "write", watched)
    if hurried:
        chance = random.Random(1)
        monkeypatch.setattr(Deadline, "has_passed", lambda _: chance.random() < 0.3)
    web.log.clear()
    apply(fetcher, logins=LOGINS)
    assert private(fetcher).items() >= HIDDEN.items()
    assert not web.log
    fetcher.crawl()
    assert private(fetcher) == HIDDEN
    assert hidden.isdisjoint(map(urls.page_id, (FRONT, NEWS)))


def test_they_follow_their_login_to_another_audience_and_outlast_it(fetcher):
    fetcher.configure(logins=LOGINS)
    fetcher.crawl(FRONT)
    renamed = dict.fromkeys(HIDDEN, "board")
    apply(fetcher, logins=[login(STAFF, "board"), LOGINS[1]])
    assert private(fetcher) == renamed
    apply(fetcher)
    assert private(fetcher) == renamed
    fetcher.again()  # this server gives its pages to anyone
    assert private(fetcher) == {}


def test_pages_stored_without_referrals_are_mended_with_no_fetch(fetcher, web):
    fetcher.configure(logins=LOGINS)
    fetcher.crawl(FRONT)
    rows, pages = fetcher.connections.rows, fetcher.connections.pages
    rows.change(referrals.Epochs, "main", lambda _: None)
    for id in map(urls.page_id, (PAY, NOTES, DEEP)):
        rows.change(UrlRecord, id, lambda old: replace(old, referral=Referral()))
        pages.put(replace(pages.get(id), audience="public", inherited=False))
    fetcher.drain()
    assert private(fetcher).keys() == {STAFF, BOARD}
    web.log.clear()
    fetcher.crawl()
    assert private(fetcher) == HIDDEN
    assert not web.log


def test_the_order_of_offers_makes_no_difference():
    chance = random.Random(7)
    for _ in range(300):
        names = chance.choices(["public", *"abcdefghijklmn"], k=chance.randint(1, 20))
        offers = [Referral(name, chance.randint(0, 1)) for name in names]
        shuffled = chance.sample(offers * 2, 2 * len(offers))
        assert reduce(referrals.merged, offers) == reduce(referrals.merged, shuffled)


def test_each_audience_finds_its_own_in_a_real_index(robot, web):
    web[BOARD] = page("Board", "minutes", DEEP)
    robot.configure(logins=LOGINS)
    robot.crawl(FRONT)
    snapshot = snapshot_of(robot.connections.index, robot.settings)

    def found(*audiences):
        wanted = request.read({"q": "names OR salaries", "per_site": "0"}, robot.settings)
        answer = searcher.search(snapshot, wanted, audiences=frozenset(audiences))
        return sorted(result.url for result in answer.results)

    assert (found(), found("guests"), found("board")) == ([], [], [DEEP])
    assert found("staff") == found("staff", "board") == [DEEP, PAY]
