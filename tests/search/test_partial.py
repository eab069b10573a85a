"""partial=true: the last word may be unfinished."""

import pytest

from tests.search.corpus import marked, page

PAGES = {
    "indexes": ("Indexes", "An index finds rows. Indexes cost space, so index with care."),
    "stray": ("Variables", "Here ind is a variable. Set ind, and read ind again."),
    "fees": ("Tuition fees", "What a year costs."),
    "forms": ("Enrolment", "Tuition is described in form f and in annex f."),
    "dump": ("Backups", "Run pg_dump nightly."),
    "deep": ("Storage", "Some rows are kept apart, and a vacuum frees them."),
}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            page(f"http://a.test/{x}", text, title, language="en")
            for x, (title, text) in PAGES.items()
        ]
    )


def typing(corpus, query, **parameters):
    return corpus.ask(query, **{"match": "auto", "partial": True} | parameters)


@pytest.mark.parametrize(
    ("query", "first", "completion"),
    [
        ("ind", "indexes", "indexes"),
        ("in", "indexes", "indexes"),
        ("tuition f", "fees", "tuition fees"),
        ("pg_du", "dump", "pg_dump"),
        ("vac", "deep", "vacuum"),
        ("rows vacuu", "deep", "rows vacuum"),
        ("tution fe", "fees", "tuition fees"),
    ],
)
def test_the_likely_completion_comes_before_the_stray_fragment(corpus, query, first, completion):
    answer = typing(corpus, query)
    assert (answer.results[0].url, answer.completions[0]) == (f"http://a.test/{first}", completion)


def test_the_fragment_itself_is_still_found_and_completions_are_marked(corpus):
    indexes, stray = typing(corpus, "ind").results
    assert (marked(indexes), set(marked(stray))) == (["index", "Indexes", "index"], {"ind"})


@pytest.mark.parametrize("query", ["vac ", '"vac"', "rows -vac lang:et"])
def test_a_word_is_finished_by_a_space_or_a_quote(corpus, query):
    assert typing(corpus, query, match="all").results == []


def test_without_it_no_word_is_a_beginning(corpus):
    answer = corpus.ask("vac")
    assert (answer.results, answer.completions) == ([], [])
