"""Feeds, sitemaps and front pages are asked for often, where a crawl goes on for good."""

from collections import Counter

import pytest

from otsing.frontier import polling
from otsing.model import urls
from otsing.model.clock import DAY
from otsing.model.url_record import UrlRecord
from otsing_local.invoke import invoke
from tests.support.web import Reply, page

FRONT, FEED, ABOUT, POST = (f"http://a.test/{x}" for x in ("", "feed", "about", "fire"))


def feed(*links):
    items = "".join(f"<item><title>News</title><link>{link}</link></item>" for link in links)
    body = f"<rss version='2.0'><channel><title>Town</title>{items}</channel></rss>"
    headers = {"Content-Type": "application/rss+xml", "ETag": f'"{len(links)}"'}
    return lambda x: (
        Reply("", 304)
        if x.headers.get("if-none-match") == headers["ETag"]
        else Reply(body, 200, headers)
    )


@pytest.fixture(autouse=True)
def crawled(fetcher, web):
    head = f'<link rel="alternate" type="application/rss+xml" href="{FEED}">'
    web[FRONT], web[FEED] = page("Town", "hello", ABOUT, head=head), feed(ABOUT)
    web[ABOUT], web[POST] = page("About", "us"), page("Fire", "leave now")
    fetcher.crawl(FRONT)
    web.log.clear()


def poll(robot):
    invoke("dispatch", {"interval": 0, "poll": True}, robot.connections)
    robot.crawl()


def polls_in_a_day(robot, clock):
    """By URL. No visit is made, which is as if each found nothing new."""
    rows, counts = robot.connections.rows, Counter()
    for _ in range(DAY // 60):
        clock.offset += 60
        polling.poll(rows, robot.settings.crawl, now := clock.now())
        host = rows.get(polling.PolledHost, "a.test")
        counts.update(source.url for source in host.sources if source.polled_at == now)
    return counts


def test_a_new_post_is_found_within_minutes(fetcher, web, clock):
    clock.offset += 181
    poll(fetcher)
    assert {x.url: x.status for x in web.log} == {FRONT: 200, FEED: 304}
    web[FEED] = feed(POST, ABOUT)
    clock.offset += 181
    poll(fetcher)
    assert POST in fetcher.stored()


def test_a_crawl_that_ends_does_not_poll(fetcher, web, clock):
    clock.pass_days(0.5)
    fetcher.crawl()
    assert not web.log


def test_a_quiet_site_is_asked_less_often_until_it_changes(fetcher, web, clock):
    clock.pass_days(3)
    assert polls_in_a_day(fetcher, clock) == {FRONT: 48, FEED: 48}
    web[FEED], web[FRONT] = feed(POST, ABOUT), web[FRONT].replace("hello", "hello at 12:05")
    fetcher.crawl()
    counts = polls_in_a_day(fetcher, clock)
    assert counts[FRONT] == 48 and 200 < counts[FEED] < 300


@pytest.mark.parametrize("budget", [0, 10, 100])
def test_the_daily_budget_holds(fetcher, clock, budget):
    fetcher.configure(crawl={"max_polls_per_day": budget})
    assert budget * 0.9 <= polls_in_a_day(fetcher, clock).total() <= budget * 1.02 + bool(budget)


def test_a_poll_does_not_let_a_bad_deploy_replace_the_front_page(fetcher, web, clock):
    web.update(dict.fromkeys((FRONT, ABOUT), page("Acme", "Your application runs here")))
    clock.offset += 181
    poll(fetcher)
    assert fetcher.status().held == 2


def test_a_feed_that_was_read_before_there_was_polling_is_polled(fetcher, web, clock):
    rows = fetcher.connections.rows
    rows.change(polling.PolledHost, "a.test", lambda _: None)
    fetcher.again()
    clock.offset += 1801
    polling.poll(rows, fetcher.settings.crawl, clock.now())
    assert rows.get(UrlRecord, urls.page_id(FEED)).is_due(clock.now())
