"""The guard against mass removal."""

import pytest

from otsing.admin.crawl import revisit_pages
from tests.support.robot import one_request_a_batch
from tests.support.web import Reply, page, redirect

FRONT = "http://a.test/"
PAGES = [f"{FRONT}p{number}" for number in range(8)]
ALL = {FRONT, *PAGES}


@pytest.fixture
def site(fetcher, web):
    web[FRONT] = page("Front", "welcome", *PAGES)
    web.update({url: page(url, f"about {url}") for url in PAGES})
    fetcher.crawl(FRONT)
    web.log.clear()
    return dict(web)


def close(web, answer, urls=ALL):
    web.update(dict.fromkeys(urls, answer))


@pytest.mark.parametrize(
    ("answer", "has_copy"),
    [
        (Reply("", 403), False),
        (Reply("", 401), False),
        (Reply("", 404), True),
        (lambda request: redirect(f"/closed?from={request.path}", 302), True),
        (lambda request: redirect(request.path, 302), True),
    ],
)
def test_a_host_that_refuses_everything_loses_nothing(fetcher, web, site, clock, answer, has_copy):
    close(web, answer)
    fetcher.again()
    assert fetcher.stored() == ALL
    now = fetcher.status()
    assert now.held == len(ALL)
    assert "9 pages held" in now.notices[0] and "a.test" in now.notices[0]
    assert "held" in fetcher.why(PAGES[0])
    entries = fetcher.connections.index.documents.values()
    assert [entry.content.noarchive for entry in entries] == [not has_copy] * len(ALL)

    web.update(site)
    clock.offset += 601
    fetcher.crawl()
    assert (fetcher.status().held, fetcher.status().notices) == (0, [])
    assert not any(x.content.noarchive for x in fetcher.connections.index.documents.values())


def test_held_pages_go_by_the_remove_after_rule(fetcher, web, site, clock):
    close(web, Reply("", 403))
    for _ in range(4):
        fetcher.again()
        assert fetcher.stored() == ALL
        clock.pass_days(2)
    fetcher.again()
    assert (fetcher.stored(), fetcher.status().held) == (set(), 0)


@pytest.mark.parametrize("count", [1, 2, 8])
def test_on_a_host_that_is_otherwise_well_pages_go_at_once(fetcher, web, site, count):
    close(web, Reply("", 404), PAGES[-count:])
    fetcher.again()
    assert fetcher.stored() == {FRONT, *PAGES[:-count]}
    assert len(web.fetched()) <= len(ALL) + 3


def test_pages_that_come_due_one_by_one_are_held_too(fetcher, web, site):
    close(web, Reply("", 403))
    revisit_pages(fetcher.connections, [PAGES[3]])
    fetcher.crawl()
    assert fetcher.stored() == ALL
    assert fetcher.status().held == len(web.fetched()) == 6


def test_a_new_url_that_is_refused_during_a_hold_is_tried_again_soon(fetcher, web, site, clock):
    close(web, Reply("", 403), {*ALL, f"{FRONT}new"})
    fetcher.again()
    fetcher.crawl(f"{FRONT}new")
    assert fetcher.record(f"{FRONT}new").due_at < clock.now() + 601


def test_the_page_that_all_others_lead_to_does_not_vouch_for_them(fetcher, web, site):
    close(web, redirect("/"), PAGES)
    fetcher.again()
    assert fetcher.stored() == ALL


def test_a_site_that_moves_is_not_held(fetcher, web, site):
    for url in ALL:
        web[url], web[f"{url}-new"] = redirect(f"{url}-new"), site[url]
    fetcher.again()
    assert fetcher.stored() == {f"{url}-new" for url in ALL}


def test_held_pages_are_tried_again_by_the_present_robots_txt(fetcher, web, site):
    close(web, Reply("", 403))
    fetcher.again()
    web["http://a.test/robots.txt"] = "User-agent: *\nDisallow: /p0"
    fetcher.crawl()
    assert fetcher.stored() == ALL - {PAGES[0]}


def test_robots_txt_and_noindex_remove_at_once_during_a_hold(fetcher, web, site):
    close(web, Reply("", 403))
    fetcher.again()
    web["http://a.test/robots.txt"] = "User-agent: *\nDisallow: /p0"
    fetcher.again()
    assert fetcher.stored() == ALL - {PAGES[0]}
    web[PAGES[1]] = page("No", "no", head='<meta name="robots" content="noindex">')
    revisit_pages(fetcher.connections, [PAGES[1]])
    fetcher.crawl()
    assert PAGES[1] not in fetcher.stored()


@pytest.mark.parametrize(("closed", "left"), [(ALL, ALL), (PAGES[-4:], ALL - set(PAGES[-4:]))])
def test_the_guard_works_when_a_batch_has_time_for_one_request(
    fetcher, web, site, monkeypatch, closed, left
):
    one_request_a_batch(monkeypatch)
    close(web, Reply("", 403), closed)
    fetcher.again()
    assert fetcher.stored() == left
