"""A town's site, crawled with default settings and searched as a visitor would."""

import pytest

from otsing.connections import embedded
from otsing.search.request import Request
from otsing.search.searcher import search
from tests.linkgraph.sites import html, link, links, prose, teaser
from tests.search.corpus import snapshot_of
from tests.support.command import Otsing
from tests.support.pdf import pdf
from tests.support.web import Reply, Web

A = "http://a.test/"
TRADES = ("baker", "clerk", "driver", "guard", "nurse", "porter", "ranger", "typist")
YEARS = (2023, 2024, 2025)
PROMOTION = "<p>Order the printed visitor guide today, and find out all that our town offers.</p>"
HEADLINE = "Swimming pool reopens after repairs"


def town(title, text="", more="", head=""):
    menu = link("/services/", "Services") + link("/news/", "News")
    text = f"{text} {prose(title)}"
    return html(title, text, more=more + PROMOTION, head=head, menu=menu, suffix=" | Ambury")


def listing(title, *teasers):
    return town(title, more="".join(teasers)).replace(prose(title), "")


POST = f"The swimming pool is open again. {prose(HEADLINE)}"
BINS = "Bins are emptied on Mondays. Put the bins out by seven."
PAGES = {
    "services/": listing(
        "Services",
        teaser("bins", "Bins and recycling", BINS),
        teaser("pool", "Swimming pool", "Lanes and lessons for all ages."),
        teaser("dog-licence", "Animals", "What owners must do."),
    ),
    "services/bins": town("Bins and recycling", BINS),
    "services/pool": town("Swimming pool", "Lanes and lessons for all ages."),
    "services/dog-licence": town("Animals", "What owners must do."),
    "club": town("Clubs", head='<meta name="description" content="Orienteering for all.">'),
    "park": town("Parks", head='<meta name="keywords" content="geocaching, walks">'),
    "guide": town("Visiting", "Ask for the visitor guide at the desk."),
    "staff": town("Staff", more=link("/files/mileage-claim.pdf", "Download")),
    "news/": listing("News", teaser("/2026/05/pool", HEADLINE, POST)),
    "tag/sport": listing("Sport", teaser("/2026/05/pool", HEADLINE, POST)),
    "2026/05/pool": town(HEADLINE, "The swimming pool is open again."),
    "app/1.9.3": town("App 1.9.3", "This release mends the map."),
    "app/2.0.0": town("App 2.0.0", "These release notes list what is new since 1.9.3."),
    **{f"jobs/{x}": town(x.title(), f"A vacancy. {prose(0, 300)}") for x in TRADES},
    **{f"{year}/tax": town("Council tax", f"It is {year - 900} a year.") for year in YEARS},
    "budget": town("Budget", more=links("/2023/tax", "/2025/tax")),
}
UNLINKED = ("services/", "2023/", "2025/")


@pytest.fixture(scope="module")
def otsing(tmp_path_factory, opensearch_url, module_index_prefix):
    otsing = Otsing(tmp_path_factory.mktemp("town"), opensearch_url, module_index_prefix)
    with Web() as web:
        linked = (path for path in PAGES if not path.startswith(UNLINKED))
        web[A] = Reply(town("Welcome", more=link("/all", "All pages") + link("/2024/tax", "Pay")))
        web[f"{A}all"] = Reply(town("All", more="".join(link(f"/{x}", "here") for x in linked)))
        for path, markup in PAGES.items():
            web[A + path] = Reply(markup)
        web[f"{A}files/mileage-claim.pdf"] = Reply(
            pdf("Form 7\nFill in your journeys."), headers={"Content-Type": "application/pdf"}
        )
        otsing.configure(crawl={"delay": 0}, connect_to=web.connect_to)
        otsing("crawl", A)
    return otsing


@pytest.fixture(scope="module")
def results(otsing, opensearch_url, module_index_prefix):
    snapshot = snapshot_of(embedded(otsing.data, opensearch_url, module_index_prefix).index)
    return lambda query, **more: search(snapshot, Request(q=query, match="auto", **more)).results


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("orienteering", "club"),
        ("geocaching", "park"),
        ("mileage-claim.pdf", "files/mileage-claim.pdf"),
        ("mileage claim", "files/mileage-claim.pdf"),
        (f"{A}services/dog-licence", "services/dog-licence"),
        ("1.9.3 release notes", "app/1.9.3"),
        (HEADLINE, "2026/05/pool"),
        ("swimming pool", "services/pool"),
        ("bins", "services/bins"),
        ("emptied on mondays", "services/bins"),
        ("visitor guide", "guide"),
        ("council tax", "2024/tax"),
        ("council tax 2023", "2023/tax"),
    ],
)
def test_the_right_page_comes_first(results, query, path):
    assert results(query)[0].url == A + path


def test_adverts_with_one_blurb_are_each_a_result(results):
    assert {result.url for result in results("vacancy")} == {f"{A}jobs/{x}" for x in TRADES}


def test_the_current_edition_lists_the_others(results):
    [current] = results("council tax")
    assert (current.title, [x.label for x in current.editions]) == ("Council tax", ["2025", "2023"])
    assert len(results("council tax", duplicates=True)) == len(YEARS)


def test_a_promotion_matches_but_weighs_little_and_makes_no_snippet(results):
    own, *others = results("visitor guide", size=50)
    assert len(others) > len(TRADES)
    assert all(each.score < own.score / 3 for each in others)
    assert not any("printed" in str(each.snippet) for each in others)


def test_why_says_what_was_concluded(otsing):
    assert f"not the current edition (2023). That is {A}2024/tax." in otsing("why", f"{A}2023/tax")
