"""What a page's place in its site, its description and the owner's weights do to its score."""

from datetime import UTC, datetime

import pytest

from otsing.model.settings import validate
from otsing.model.signals import PageKind
from tests.search.corpus import page

DEPLOYED = datetime(2026, 6, 1, tzinfo=UTC)


def english(name, text, title="Page", **more):
    return page(f"http://a.test/{name}", text, title, language="en", **more)


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            english("1", "Parking one.", place={"page_kind": PageKind.LISTING}),
            english("2", "Parking two.", place={"page_kind": PageKind.POST}),
            english("3", "Parking six."),
            english("4", "Parking ten.", place={"clicks": 1, "in_menu": True}),
            english("5", "Mill fire one.", "Mill fire", place={"page_kind": PageKind.POST}),
            english("6", "Mill fire two.", "Safety"),
            english("7", "Storm one.", modified=DEPLOYED, place={"modified_by_deploy": True}),
            english("8", "Storm two.", modified=DEPLOYED),
            english("9", "Our club goes rowing.", description="A club."),
            english(
                "10", "Our club goes north.", description="rowing " * 100, keywords=("rowing",) * 50
            ),
        ]
    )


def ask(corpus, query, settings=None):
    results = corpus.ask(query, settings, match="auto", explain=True).results
    for result in results:
        assert sum(each.score for each in result.explanation) == pytest.approx(result.score, 1e-3)
    return {result.url.rpartition("/")[2]: result for result in results}


def parts(result):
    return {each.part: each for each in result.explanation}


def test_a_menus_page_beats_a_standing_one_a_post_and_a_listing_and_explain_says_why(corpus):
    found = ask(corpus, "parking")
    assert list(found) == ["4", "3", "2", "1"]
    assert "a menu leads to it" in parts(found["4"])["prominence"].text
    assert "dated post" in parts(found["2"])["kind"].text
    assert parts(found["1"])["kind"].score < 0


def test_a_post_wins_its_own_headline(corpus):
    found = ask(corpus, "mill fire")
    assert (list(found), "headline" in parts(found["5"])) == (["5", "6"], True)


def test_a_weight_reorders_pages_at_once(corpus):
    weights = [{"match": "/4$", "factor": 0.2}, {"match": "a.test/1$", "factor": 10}]
    found = ask(corpus, "parking", validate({"search": {"weights": weights}}, "The test"))
    assert list(found) == ["1", "3", "2", "4"]
    assert "by 0.2" in parts(found["4"])["weight"].text


def test_a_deploys_date_earns_nothing_and_is_not_shown(corpus):
    found = ask(corpus, "storm")
    assert [(x.date, x.modified) for x in found.values()] == [
        (DEPLOYED, DEPLOYED),
        (None, DEPLOYED),
    ]
    assert "recency" not in parts(found["7"])


def test_a_stuffed_description_is_found_below_one_use_in_the_text(corpus):
    assert list(ask(corpus, "rowing")) == ["9", "10"]
