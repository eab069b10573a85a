"""What a page asks of search engines: data-nosnippet, max-snippet and unavailable_after."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.model import passages
from otsing.search import snippets, suggestions
from tests.search.corpus import marked, page

LONG = "Kevadel parandati vana maja aknad ja uksed ning sügisel pandi lõpuks uus katus peale."
PARTLY = "Avalik algus.\nSalajane hinnakiri\nHind on sada eurot. Tellida saab homme."
NOW = datetime.now(UTC)


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            page(
                "http://a.test/partly",
                PARTLY,
                passages=passages.cut(
                    PARTLY, [passages.Section(1, "Salajane hinnakiri", "hind", True)], [(14, 53)]
                ),
                metatags=(("og:type", "article"),),
            ),
            page("http://a.test/short", LONG, max_snippet=30, metatags=(("description", LONG),)),
            page(
                "http://a.test/shell", "", "Kaart", description="Linna plaan.", other_text="Menüü"
            ),
            page("http://a.test/over", "pakkumine lõppenud", unavailable_after=NOW),
            page("http://a.test/on", "pakkumine kehtib", unavailable_after=NOW + timedelta(days=1)),
            page("http://a.test/form", "avaldus", filetype="docx"),
        ]
    )


@pytest.mark.parametrize("query", ["eurot", "salajane", "tellida"])
def test_text_under_data_nosnippet_is_found_and_never_quoted(corpus, query):
    (result,) = corpus.ask(query).results
    assert "Tellida saab homme." in result.snippet
    assert not any(word in result.snippet for word in ("Salajane", "eurot"))
    assert (result.heading, result.metatags) == (None, {"og:type": "article"})


def test_max_snippet_shortens_the_snippet_around_the_match(corpus):
    (result,) = corpus.ask("katus").results
    assert (result.snippet, marked(result), result.metatags) == ("… katus peale.", ["katus"], {})
    assert corpus.ask("kevadel").results[0].snippet == "Kevadel parandati vana maja …"


@given(st.integers(1, 100), st.sampled_from(LONG.split()))
def test_a_shortened_snippet_keeps_to_the_limit_and_marks_the_same_word(longest, word):
    start = LONG.index(word)
    short = snippets.shortened(snippets.Snippet(LONG, ((start, start + len(word)),)), longest)
    assert 0 < len(short.text) <= longest
    assert [short.text[left:right] for left, right in short.highlights] == [word[:longest]]


def test_a_page_without_main_text_shows_its_description_unless_the_match_is_elsewhere(corpus):
    assert corpus.ask("kaart").results[0].snippet == "Linna plaan."
    assert corpus.ask("menüü").results[0].snippet == "Menüü"


def test_a_page_is_found_only_until_its_unavailable_after(corpus):
    answer = corpus.ask("pakkumine", facets=True)
    assert [each.url for each in answer.results] == ["http://a.test/on"]
    assert (answer.total, answer.facets.site[0].count) == (1, 1)
    assert suggestions.suggest(corpus.snapshot(), "lõppe") == []
    assert corpus.ask("lõpenud", match="auto").suggestion is None


def test_office_formats_have_a_filter_and_a_facet(corpus):
    assert corpus.names("filetype:docx") == {"form"}
    counts = corpus.ask("site:a.test", facets=True).facets.filetype
    assert [(each.value, each.count) for each in counts] == [("html", 4), ("docx", 1)]
