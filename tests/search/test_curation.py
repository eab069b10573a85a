"""Synonyms, pins and sections."""

import pytest

from otsing.model.catalogue import Entry
from otsing.model.settings import validate
from otsing.search.limits import BadQuery
from tests.search.corpus import marked, page

FEES, SHOP = "http://www.uni.test/money", "http://shop.test/"
BOOKING = "http://vendor.test/book"
OWN_WORDS = {"title": "Book a rack", "text": "Racks for a bike are free."}
SETTINGS = validate(
    {
        "search": {
            "synonyms": [
                ["vpn", "virtual private network"],
                ["bicycle", "bike", "cycle"],
                ["bookz", "e-bike", "bike"],
            ],
            "pins": [
                {"queries": ["fees", "Tuition costs", "scholarship"], "url": FEES},
                {"queries": ["fees"], "url": "http://never-crawled.test/"},
                {"queries": ["hats", "rent"], "url": SHOP},
                {"queries": ["rent"], "url": "http://news.test/3"},
                {"queries": ["parked bike"], "url": BOOKING, "contains": True, **OWN_WORDS},
            ],
        },
        "sections": {"Library": ["library.uni.test", "www.uni.test/library/"]},
    },
    "The test",
)
TEXTS = {
    "http://it.test/short": "Connect to the VPN at home.",
    "http://it.test/long": "Virtual private networks hide traffic at work.",
    "http://it.test/apart": "A private room, a virtual tour and a network of friends.",
    "http://sport.test/bikes": "Bikes are parked outside.",
    FEES: "What studying here takes. A scholarship may help.",
    "http://library.uni.test/late": "Late fees for books.",
    "http://www.uni.test/library/rooms": "Books and rooms.",
    "http://www.uni.test/shop": "Books on sale.",
    **{f"http://news.test/{n}": f"Fees and rent rise, story {n}." for n in range(7)},
}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    pages = [page(url, text, "Page", language="en") for url, text in TEXTS.items()]
    return make_corpus(pages, [Entry(SHOP, "Shop", "Souvenirs", "Trade")])


def ask(corpus, query, **parameters):
    return corpus.ask(query, SETTINGS, **{"per_site": 0} | parameters)


def names(answer):
    return {result.url.rpartition("/")[2] for result in answer.results}


@pytest.mark.parametrize("model", ["web", "bm25", "vsm", "boolean"])
@pytest.mark.parametrize("match", ["all", "any", "auto"])
def test_synonyms_hold_under_every_model_and_match(corpus, model, match):
    assert names(ask(corpus, "VPN", model=model, match=match)) == {"short", "long"}
    assert names(ask(corpus, "bicycles", model=model, match=match)) == {"bikes"}
    assert "short" in names(ask(corpus, "virtual private networks", model=model, match=match))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("vpn work", {"long"}),
        ("virtual private network home", {"short"}),
        ("private network", {"long", "apart"}),
        ("vpn OR bicycle", {"short", "long", "bikes"}),
        ("e-bike", {"bikes"}),
        ('"vpn"', {"short"}),
        ("at -vpn", {"long"}),
    ],
)
def test_synonyms_stand_for_plain_words_only(corpus, query, found):
    assert names(ask(corpus, query)) == found


def test_a_word_with_a_synonym_is_not_corrected(corpus):
    answer = ask(corpus, "bookz", match="auto")
    assert (names(answer), answer.rewrites, answer.suggestion) == ({"bikes"}, [], None)


def test_a_synonym_is_marked_explained_and_not_missing(corpus):
    (result,) = ask(corpus, "vpn work zeppelin", match="auto", explain=True).results
    assert marked(result) == ["Virtual", "private", "networks", "work"]
    assert result.missing == ["zeppelin"]
    reasons = {reason.part: reason for reason in result.explanation}
    assert "“virtual private network”" in reasons["synonyms"].text
    assert sum(each.score for each in result.explanation) == pytest.approx(result.score, 1e-3)


def test_many_synonyms_of_many_words_stay_within_the_limits(corpus):
    groups = [[f"w{n}", *(f"s{n}x{m} t{m} u{m}" for m in range(19))] for n in range(63)]
    settings = validate({"search": {"synonyms": groups}}, "The test")
    query = " ".join(["vpn", *(group[0] for group in groups)])
    assert names(corpus.ask(query, settings, match="any", explain=True)) == {"short"}


@pytest.mark.parametrize("query", ["fees", "FEE", "tuition cost", "scholarships", '"fees"'])
@pytest.mark.parametrize(
    "parameters", [{}, {"match": "auto"}, {"model": "boolean"}, {"sort": "date"}], ids=str
)
def test_a_pinned_page_comes_first_and_once(corpus, query, parameters):
    answer = ask(corpus, query, **parameters)
    assert [result.url for result in answer.results if result.pinned] == [FEES]
    assert [result.url for result in answer.results].count(FEES) == 1
    assert (answer.results[0].url, answer.total) == (FEES, len(answer.results))


@pytest.mark.parametrize("query", ["what are the fees", "scholarshipp"])
def test_auto_finds_the_pin_of_a_question_or_a_typo(corpus, query):
    assert ask(corpus, query, match="auto").results[0].pinned


@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        ("late fees", {}),
        ("fees site:news.test", {}),
        ("fees -scholarship", {}),
        ("fees", {"section": "Library"}),
    ],
)
def test_a_pin_needs_the_whole_query_and_obeys_its_filters(corpus, query, parameters):
    results = ask(corpus, query, **parameters).results
    assert results
    assert not any(result.pinned for result in results)


def test_pins_keep_their_order_and_may_be_catalogue_entries(corpus):
    results = ask(corpus, "rent", explain=True).results
    assert [result.url for result in results[:2]] == [SHOP, "http://news.test/3"]
    assert [result.explanation[0].part for result in results[:2]] == ["pin", "pin"]


@pytest.mark.parametrize("query", ["parked bikes", "bike outside parked", "bike parked zeppelin"])
def test_a_pin_may_need_no_page_and_hold_for_any_query_with_its_words(corpus, query):
    pin, page, *_ = ask(corpus, query, match="auto").results
    assert (pin.url, pin.title, pin.snippet, pin.cached) == (BOOKING, *OWN_WORDS.values(), None)
    assert (pin.pinned, marked(pin), page.url) == (True, ["bike"], "http://sport.test/bikes")


@pytest.mark.parametrize("query", ["bike", "parked bike site:sport.test"])
def test_such_a_pin_needs_all_of_its_words_and_obeys_filters(corpus, query):
    assert not any(result.pinned for result in ask(corpus, query).results)


@pytest.mark.parametrize("query", [FEES, "uni.test/money/", "https://uni.test/money"])
def test_a_pages_address_finds_it_first(corpus, query):
    assert ask(corpus, query, match="auto").results[0].url == FEES


def test_paging_past_a_pin_neither_repeats_nor_skips(corpus):
    first = ask(corpus, "fees", size=2)
    pages = [ask(corpus, "fees", size=2, page=n) for n in range(1, first.pages + 1)]
    assert [each for answer in pages for each in answer.results] == ask(corpus, "fees").results


def test_a_section_narrows_to_its_sites_and_paths(corpus):
    assert names(ask(corpus, "books", section="library")) == {"late", "rooms"}


def test_an_unknown_section_is_refused_with_the_known_ones(corpus):
    with pytest.raises(BadQuery, match="Library"):
        ask(corpus, "books", section="Canteen")


def test_it_names_no_section_in_which_the_visitor_may_see_nothing(corpus):
    login = {"url": "http://it.test/", "user": "robot", "secret": "KEY", "audience": "staff"}
    sections = {"Library": ["library.uni.test"], "Layoffs": ["it.test"]}
    settings = validate({"sections": sections, "logins": [login]}, "The test")
    with pytest.raises(BadQuery, match=r"\(Library\)"):
        corpus.ask("books", settings, section="Canteen")
