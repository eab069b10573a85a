"""`otsing report broken-links` and `urls`."""

import csv
import io
import json

import pytest

from tests.support.command import Otsing
from tests.support.web import Reply, Web, page

A, B = "http://a.test/", "http://b.test/"
HOSTILE = "=1+1 \x1b[2J"


def linking(title, **links):
    anchors = "".join(f'<a href="{url}">{text}</a> ' for text, url in links.items())
    return Reply(f"<title>{title}</title><p>The page {title}.</p>{anchors}")


@pytest.fixture(scope="module")
def web():
    with Web() as web:
        web[A] = linking("Front", Fees="/missing", One="/one", Plan="/old", Walls=B)
        web[f"{A}one"] = linking("One", **{HOSTILE: "/missing", "Shop": f"{B}down"})
        web[f"{A}old"] = Reply(status=301, headers={"Location": "/lost"})
        web[B], web[f"{B}down"] = page("Walls", "brick"), Reply(status=500)
        yield web


@pytest.fixture(scope="module")
def otsing(tmp_path_factory, opensearch_url, module_index_prefix, web):
    otsing = Otsing(tmp_path_factory.mktemp("reports"), opensearch_url, module_index_prefix)
    otsing.configure(crawl={"delay": 0}, connect_to=web.connect_to)
    otsing("crawl", A, B, f"{A}unlinked")
    return otsing


def report(otsing, *arguments):
    return json.loads(otsing("report", *arguments, "--json"))


def test_broken_links_name_their_pages_also_through_a_redirect(otsing):
    missing, lost, down = report(otsing, "broken-links")
    assert (missing["url"], missing["cause"], missing["pages"]) == (f"{A}missing", "HTTP 404", 2)
    assert [link["url"] for link in missing["linked_from"]] == [A, f"{A}one"]
    assert (lost["url"], lost["linked_from"]) == (f"{A}lost", [{"url": A, "text": "Plan"}])
    assert down["url"] == f"{B}down"


def test_a_sites_broken_links_are_those_on_its_pages(otsing):
    on_a = report(otsing, "broken-links", "--host", "WWW.A.test", "--days", 1)
    assert [each["url"] for each in on_a] == [f"{A}missing", f"{A}lost", f"{B}down"]
    assert report(otsing, "broken-links", "--host", "b.test") == []


def test_link_text_stays_text_in_a_spreadsheet_and_a_terminal(otsing):
    rows = list(csv.DictReader(io.StringIO(otsing("report", "broken-links", "--csv"))))
    assert [row["link_text"][:5] for row in rows] == ["Fees", "'=1+1", "Plan", "Shop"]
    table = otsing("report", "broken-links")
    assert "=1+1" in table
    assert "\x1b" not in table


@pytest.mark.parametrize(
    ("flags", "paths"),
    [
        (["--cause", "404"], {"missing", "lost", "unlinked"}),
        (["--cause", "Redirect"], {"old"}),
        (["--state", "stored", "--host", "a.test"], {"", "one"}),
    ],
)
def test_urls_by_cause_or_state(otsing, flags, paths):
    assert {each["url"] for each in report(otsing, "urls", *flags)} == {A + x for x in paths}


def test_an_unknown_host_is_named(otsing):
    assert "no host c.test" in otsing.refusal("report", "urls", "--host", "c.test")


def test_a_link_that_is_mended_leaves_the_report(otsing, web):
    web[f"{A}one"] = linking("One", Fees="/missing")
    otsing("crawl", "--again", f"{A}one")
    assert [each["url"] for each in report(otsing, "broken-links")] == [f"{A}missing", f"{A}lost"]
