"""From publishing to a result, under `otsing up` with the default delay. -rP prints the times."""

import time
from urllib.parse import urlencode

import pytest

from tests.support.command import Otsing
from tests.support.serving import get, serving, total
from tests.support.web import Reply, Web, page

FRONT, KEY = "http://a.test/", "0123456789abcdef"
ABOUT, NOTICE, POST, FEED = (FRONT + x for x in ("about", "notice", "post", "feed"))


def feed(*links):
    items = "".join(f"<item><link>{link}</link></item>" for link in links)
    return Reply(f"<rss><channel>{items}</channel></rss>", headers={"Content-Type": "text/xml"})


@pytest.mark.timeout(600)
def test_announced_pages_show_within_a_minute_and_a_feeds_within_five(
    tmp_path, opensearch_url, index_prefix
):
    def shows(name, query, number, within):
        started = time.monotonic()
        while total(site, query) != number:
            assert time.monotonic() < started + within, name
            time.sleep(0.5)
        print(f"{name}: {time.monotonic() - started:.0f} s")

    def announce(answer):
        web[NOTICE] = answer
        assert "Received" in get(f"{site}indexnow?{urlencode({'url': NOTICE, 'key': KEY})}")

    with Web() as web:
        head = f'<link rel="alternate" type="application/rss+xml" href="{FEED}">'
        web[FRONT], web[FEED] = page("Town", "hello", head=head), feed(ABOUT)
        web[ABOUT], web[f"{FRONT}{KEY}.txt"] = page("About", "council"), KEY
        otsing = Otsing(tmp_path, opensearch_url, index_prefix)
        otsing.configure(connect_to=web.connect_to)
        with serving(otsing, "up", FRONT) as (site, _):
            shows("The first crawl", "council", 1, 120)
            web[FEED], web[POST] = feed(POST, ABOUT), page("Post", "harvest")
            published = time.monotonic()
            announce(page("Notice", "flood"))
            shows("A new page, with the key's check", "flood", 1, 60)
            announce(page("Notice", "evacuation"))
            shows("A changed page", "evacuation", 1, 60)
            announce(Reply("", 410))
            shows("A deleted page", "evacuation", 0, 60)
            shows("The rest of the wait for the feed", "harvest", 1, 300)
            print(f"A post in the feed: {time.monotonic() - published:.0f} s")
