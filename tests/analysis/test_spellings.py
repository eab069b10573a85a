"""Numbers in groups, other digits, apostrophes, names and Han words, as a search finds them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.analysis import accents, numbers, segmentation, variants
from otsing.analysis.query import shipped_analyzer
from otsing.analysis.words import fold
from tests.search.corpus import Corpus, marked, page

TEXTS = {
    "isbn": "Order 978-1-234-56789-7 or 0-306-40615-X.",
    "phone": "Call (202) 555-0143 24 hours a day.",
    "phone-plain": "Or text 2025550143 now.",
    "london": "Abroad it is +44 (0)20 7946 0958.",
    "fee": "The fee is £9,250 a year.",
    "fee-plain": "It was 9250 before.",
    "pi": "Near 3.141592, as version 10.2.1.3 says.",
    "persian": "In ۱۴۰۳ it rained.",
    "ascii": "By 1403 it stopped.",
    "okina": "Fly to Hawaiʻi soon.",
    "hawaii": "Back from Hawaii today.",
    "subway": "地下鉄で行きます。",
    "iron": "地下の鉄を見ます。",
    "millers": "It was the miller’s own.",
    "miller": "A miller.",
    "kyoto": "京都に行きます。",
    "tokyo": "東京に行きます。",
}
PHONES = {"phone": "202) 555-0143", "phone-plain": "2025550143"}
HAWAII = {"okina": "Hawaiʻi", "hawaii": "Hawaii"}
# A query, and each page that it finds with what is marked there.
FOUND = {
    "9781234567897": {"isbn": "978-1-234-56789-7"},
    "978-1234567897": {"isbn": "978-1-234-56789-7"},
    "030640615X": {"isbn": "0-306-40615-X"},
    "2025550143": PHONES,
    "(202) 555-0143": PHONES,
    "202 555 0143": PHONES,
    "202.555.0143": PHONES,
    "02079460958": {"london": "0)20 7946 0958"},
    "9250": {"fee": "9,250", "fee-plain": "9250"},
    "9,250": {"fee": "9,250", "fee-plain": "9250"},
    "3141592": {},
    "10213": {},
    "1403": {"persian": "۱۴۰۳", "ascii": "1403"},
    "१४०३": {"persian": "۱۴۰۳", "ascii": "1403"},
    "hawaii": HAWAII,
    "Hawai'i": HAWAII,
    "Hawai‘i": HAWAII,
    "Hawaiʻi": HAWAII,
    "地下鉄": {"subway": "地下鉄"},
    "京都": {"kyoto": "京都"},
}


@pytest.fixture(scope="module")
def corpus(opensearch_url, module_index_prefix):
    pages = [page(f"http://a.test/{name}", text, language="en") for name, text in TEXTS.items()]
    return Corpus(opensearch_url, module_index_prefix, pages)


@pytest.mark.parametrize("query", FOUND)
def test_another_spelling_is_found_and_marked(corpus, query):
    results = corpus.ask(query, match="all").results
    assert {x.url.rpartition("/")[2]: " ".join(marked(x)) for x in results} == FOUND[query]


def test_the_typed_clitic_comes_first(corpus):
    assert corpus.urls("miller's") == ["http://a.test/millers", "http://a.test/miller"]


@given(st.text("0123456789۱ -.,()/a", max_size=30))
def test_a_number_in_groups_is_marked_where_its_digits_are(text):
    assert [digits for *_, digits in numbers.places(text)] == list(numbers.grouped(text))
    for start, end, digits in numbers.places(text):
        assert fold("".join(filter(str.isdigit, text[start:end]))) == digits


def test_a_row_of_a_table_is_no_number():
    assert not list(numbers.grouped("100 200 300 " * 50))


@pytest.mark.parametrize(("typed", "written"), [("miller's", "Miller’s"), ("L'école", "lʼécole")])
def test_a_word_with_a_clitic_has_a_term_of_its_own(typed, written):
    [token] = variants.tokens(f"at {written} now")
    assert variants.of(token).signs == (variants.exact_term(typed),)
    assert not variants.exact_term("miller")


@pytest.mark.parametrize(
    ("query", "content"),
    [
        ("where is the IT helpdesk", "it helpdesk"),
        ("where is the it helpdesk", "it helpdesk"),
        ("IT jobs", "it jobs"),
        ("what is in vitamin A", "vitamin a"),
        ("when are the exams in may", "exams may"),
        ("may ball tickets", "may ball tickets"),
        ("how do I make a will", "make will"),
        ("May I park here", "park here"),
        ("Where Is The Library", "library"),
        ("WHERE IS THE LIBRARY", "library"),
        ("is it open", "open"),
    ],
)
def test_a_function_word_that_is_a_name_or_a_noun_is_kept(query, content):
    typed = query.split()
    analyzer = shipped_analyzer().for_query([typed], len(typed))
    assert analyzer.content_words(query.lower().split()) == content.split()


@pytest.mark.parametrize(
    ("run", "cut"),
    [
        ("有給休暇", "有給休暇"),
        ("地下鉄の時刻表", "地下鉄 時刻表"),
        ("学校和图书馆", "学校 图书馆"),
        ("我的书", "书"),
    ],
)
def test_a_han_word_loses_no_character(run, cut):
    assert segmentation.content_words(run) == tuple(cut.split())


def test_accents_go_but_letters_of_other_scripts_stay():
    assert accents.plain("łódź ærø ǿ ελλάδα ёж йод がく") == "lodz aero o ελλαδα еж йод がく"
    assert accents.plain("šõda", keep=accents.ESTONIAN_VOWELS) == "sõda"
