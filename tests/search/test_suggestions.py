"""Suggestions while typing."""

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
