"""Did you mean, and suggestions while typing."""

import pytest

from otsing.search.suggestions import suggest
from tests.search.corpus import page


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            page("http://a.test/1", "Õun kukkus. Tööpäev lõppes.", "Aiandus"),
            page("http://a.test/2", "Plekk katus, katel ja sõda.", "Katus"),
            page("http://a.test/3", "Kivi katus ja sõda."),
            page("http://a.test/4", "Katki on raamatukogu. Sõda."),
            page("http://a.test/5", "Soda is sweet.", language="en"),
        ]
    )


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("oun", "õun"),
        ("toopaev", "tööpäev"),
        ("soda", "sõda"),
        ("ramatukgu", "raamatukogu"),
        ("aiandsu", "aiandus"),
        ("Plekk kauts -kivi site:a.test", "plekk katus -kivi site:a.test"),
        ('"plek katus"', '"plekk katus"'),
        ("katus", None),
        ("katuse", None),
        ("xyzzy", None),
        ("oun raamatukogu", None),
    ],
)
def test_a_spelling_is_suggested_if_it_finds_much_more(corpus, typed, meant):
    assert corpus.ask(typed).suggestion == meant


def test_a_mistake_is_noticed_even_if_other_words_match(corpus):
    assert corpus.ask("katus sõda ramatukogu sweet õun", match="any").suggestion == (
        "katus sõda raamatukogu sweet õun"
    )


@pytest.mark.parametrize(
    ("typed", "suggested"),
    [
        ("Kat", ["katus", "katel", "katki"]),
        ("kivi kat", ["kivi katus"]),
        ("o~u", ["õun"]),
        ("aia", ["aiandus"]),
        ("intitle:kat", ["intitle:katus"]),
        ("k", []),
        ("", []),
        ("zzz", []),
        ("site:a.te", []),
    ],
)
def test_the_last_word_is_finished_from_the_pages_that_match(corpus, typed, suggested):
    assert suggest(corpus.index, typed) == suggested
