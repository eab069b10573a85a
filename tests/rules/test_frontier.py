"""Scope, traps, Retry-After and freshness as plain functions."""

import re
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.fetch import session
from otsing.frontier import freshness, scope, traps
from otsing.model.clock import DAY
from otsing.model.page import Page
from otsing.model.settings import CrawlSettings, ScopeSettings
from otsing.model.url_record import UrlRecord

NOW = 1_800_000_000


@pytest.mark.parametrize(
    ("host", "taken"),
    [
        ("ee", True),
        ("a.b.ee:8080", True),
        ("tree", False),
        ("ee.com", False),
        ("xn--un-bka.fi", True),
    ],
)
def test_a_domain_takes_whole_labels(host, taken):
    settings = ScopeSettings(domains=[".EE", "õun.fi"])
    assert scope.takes_host(settings, host, seeded=False, found_at=()) is taken


@given(st.text("ab/*", min_size=1).filter(str.strip), st.booleans(), st.text("ab/", max_size=12))
def test_a_pattern_means_what_a_regular_expression_would(pattern, anchored, path):
    url, end = f"http://x.test/{path}", "$" * anchored
    expected = re.search(re.sub(r"\*+", ".*", pattern) + end, url)
    assert scope.is_excluded(ScopeSettings(exclude=[pattern + end]), url) is bool(expected)


@pytest.mark.parametrize(
    ("path", "trap"),
    [
        ("/a/b/a/b/a/b", False),
        ("/a/b/a/b/a/b/a", True),
        ("".join(f"/{n}" for n in range(41)), True),
        ("/?" + "&".join(f"p{n}=1" for n in range(21)), True),
        ("/?" + "tag=x&" * 5, False),
        ("/?" + "tag=x&" * 6, True),
    ],
)
def test_some_urls_give_a_trap_away(path, trap):
    assert traps.is_trap(f"http://a.test{path}") is trap


def chain_length(url_of, text_of):
    record, length = UrlRecord(url_of(0)), 0
    while record.trap_budget > 0 and length < 5000:
        link = url_of(length := length + 1)
        trap_budget, text_hash = traps.inherited_budgets(record, text_of(length), [link])[link]
        record = UrlRecord(link, trap_budget=trap_budget, parent_text_hash=text_hash)
    return length


def test_a_long_archive_is_followed_much_further_than_an_empty_calendar():
    def month(n):
        return f"http://a.test/events/{2026 + n // 12}/{n % 12 + 1}"

    assert chain_length(lambda n: f"http://a.test/list?page={n}", lambda n: f"item{n}") == 1000
    assert chain_length(lambda n: f"http://a.test/list?page={n}", lambda n: "no items") < 250
    assert 24 < chain_length(month, lambda n: "no events") < 100


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("120", 120),
        (formatdate(NOW + 90, usegmt=True), 90),
        (formatdate(NOW - 90, usegmt=True), 0),
        ("9" * 400, DAY),
        ("soon", 0),
        ("-5", 0),
    ],
)
def test_retry_after_is_a_number_or_a_date(header, seconds):
    assert session.retry_after(header, NOW) == seconds


@given(st.text())
def test_no_retry_after_gives_a_pause_out_of_bounds(header):
    assert 0 <= session.retry_after(header, NOW) <= session.MAX_PAUSE


@given(st.lists(st.sampled_from(["same", "changed", "gone", "failed"])), st.floats(0.01, 400))
def test_whatever_visits_find_the_next_comes_within_refresh_days(visits, refresh_days):
    crawl, record, now = CrawlSettings(refresh_days=refresh_days), UrlRecord("http://a.test/"), NOW
    for found in visits:
        if found in ("gone", "failed"):
            record = getattr(freshness, found)(record, "cause", now, crawl)
        else:
            digest = record.digest if found == "same" and record.stored else str(now)
            record = freshness.fetched(record, Page(record.url, b"", {}, now), digest, crawl)
        assert now < record.due_at <= now + refresh_days * DAY
        now = record.due_at
