"""Which words are marked, and which passage is shown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.analysis.query import shipped_analyzer
from otsing.analysis.words import tidy
from otsing.model.settings import Settings
from otsing.search import highlighting, snippets
from otsing.search.highlighting import Marker
from otsing.search.needles import Needles
from otsing.search.snippet_places import Locator
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tree import wanted_terms

FILLER = "Nothing of interest is said here. "


def snippet_of(query, text):
    terms, stored = wanted_terms(parse(query)), tidy(text).encode()
    needles = Needles(Marker(terms, shipped_analyzer(), [""]))
    return snippets.cut(stored, Locator(needles, len(terms)).best(stored), needles)


def shown(query, text):
    """The snippet, with its marked words in square brackets."""
    snippet = snippet_of(query, text)
    text = snippet.text
    for start, end in reversed(snippet.highlights):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("query", "text", "found"),
    [
        ("katus", "Meie maja KATUSELE sadas lund ja see on väga raske", ["KATUSELE"]),
        ('"katus"', "Katus ja katusele", ["Katus"]),
        ('"red roof"', "red door, roof, Red  roof", ["Red", "roof"]),
        ("kat*", "Katki, skatt ja e-katel", ["Katki", "katel"]),
        ("roof -red site:a.test", "red roof a test", ["roof"]),
        ("屋顶", "屋子的屋顶", ["屋顶"]),
        ("roof", "İİİ 😀 ß roof", ["roof"]),
        ("屋顶*", "屋子的屋顶", ["屋顶"]),
        ("c++", "C and C++", ["C++"]),
        ("(", "anything", []),
    ],
)
def test_the_words_that_match_are_marked(query, text, found):
    marks = highlighting.finder(query, Settings(), shipped_analyzer())(text)
    assert [text[start:end] for start, end in highlighting.spans(marks)] == found


def test_the_passage_with_the_most_terms_is_chosen_however_late():
    text = "A roof. " + FILLER * 1000 + "The tin roof shines."
    assert shown("tin roof", text) == "The [tin] [roof] shines."


def test_terms_in_one_sentence_beat_terms_that_are_merely_near():
    text = "It is tin. See the roof. " + FILLER * 10 + "A tin roof lasts. " + FILLER * 10
    assert shown("tin roof", text).startswith("A [tin] [roof] lasts.")


def test_a_word_beside_typographic_signs_chooses_the_passage_too():
    text = "A roof. " + FILLER * 20 + "L’école has a «tin» roof."
    assert shown("tin roof", text) == shown("école roof", text).replace("[école]", "école").replace(
        "«tin»", "«[tin]»"
    )
    assert shown("tin roof", text).endswith("«[tin]» [roof].")


def test_a_term_that_the_page_seldom_uses_weighs_more():
    text = "The roof is red. " * 50 + FILLER * 10 + "Zinc does not rust."
    assert shown("roof zinc", text) == "[Zinc] does not rust."


def test_a_snippet_is_whole_sentences_if_they_fit():
    snippet = shown("roof", FILLER * 5 + "Paint, e.g. red, suits a roof. " + FILLER * 20)
    assert snippet == ("Paint, e.g. red, suits a [roof]. " + FILLER * 6).strip()


def test_a_passage_is_cut_between_words_and_shows_that_it_is():
    snippet = shown("roof", "word " * 100 + "roof" + " word" * 100)
    assert set(snippet.split()) == {"…", "word", "[roof]"}
    assert snippet[0] == snippet[-1] == "…"


def test_a_phrase_is_found_and_all_that_is_shown_is_marked_wherever_it_lies():
    for place in range(0, 3000, 3):
        text = "x " * place + "tin roof" + " x" * 50 + " tin roof" + " x" * 200
        assert shown('"tin roof"', text).count("[tin] [roof]") == 2


@given(st.text(max_size=400), st.text(max_size=400), st.integers(1, 30))
def test_offsets_point_at_the_word_whatever_surrounds_it(before, after, times):
    text = f"{before * times} Zinc {after * times}"
    snippet = snippet_of("zinc", text)
    assert {snippet.text[start:end] for start, end in snippet.highlights} == {"Zinc"}
    assert len(snippet.text) <= snippets.LENGTH + len("…  …")


@given(
    st.lists(st.sampled_from(["roof", "Roofs", "tin", "x", "-", "_", ".", " ", " ", "\n", "2"])),
    st.sampled_from(["roof", "tin roof", "ro*", "tinroof", '"tin roof"', "x"]),
)
def test_looking_for_bytes_marks_what_reading_does(pieces, query):
    text, analyzer = "".join(pieces), shipped_analyzer()
    marker = Marker(wanted_terms(parse(query)), analyzer, ["roofs roof@en ,en"])
    assert Needles(marker).spans(text) == highlighting.spans(marker.marks(text))
