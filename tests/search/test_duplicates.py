"""Duplicates and editions show as one result, under the best address."""

import pytest

from otsing.model.gate import Blocks, Gate
from otsing.model.settings import Settings, validate
from otsing.model.signals import Edition, Group
from otsing.search.request import Request
from otsing.search.searcher import search
from otsing.search.snapshot import Snapshot
from tests.search.corpus import page

MIRRORS, CHAPTERS = 12, 30
YEARS = ["2027-28", "2026-27", "2025-26", "2024-25"]


def chapter(mirror, number):
    group = Group(f"chapter {number}", min(mirror, 3), f"http://m0.test/{number}")
    text = f"Run vacuum {'often ' * number}in chapter c{number}." + " Rarely." * (number < 3)
    return page(f"http://m{mirror}.test/{number}", text, language="en", place={"group": group})


def course(year):
    def url(label):
        return f"http://uni.test/{label}/law"

    others = tuple((label, url(label)) for label in YEARS if label != year)
    edition = Edition("law", year, YEARS.index(year), others)
    text = f"Law, with the fee of y{year[3]}. " + "Law and Roman law. " * (year != YEARS[0])
    return page(url(year), text, "Law", language="en", place={"edition": edition})


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus(
        [
            *(chapter(mirror, number) for mirror in range(MIRRORS) for number in range(CHAPTERS)),
            *map(course, YEARS),
            page("http://mirror.test/a?b", "peegel"),
            page("http://origin.test/article", "peegel", rank=4),
            *(page(f"http://new{m}.test/{n}", f"uus nr{n}") for n in range(24) for m in range(9)),
            page("http://notice.test/1", "küpsis", "Üks"),
            page("http://notice.test/2", "küpsis", "Kaks"),
            page("http://empty.test/1", "", "Tühi"),
            page("http://empty.test/2", "", "Tühi"),
        ]
    )


def whole_list(corpus, query, **parameters):
    first = corpus.ask(query, **parameters)
    rest = [corpus.ask(query, page=n, **parameters) for n in range(2, first.pages + 1)]
    return [result.url for answer in (first, *rest) for result in answer.results]


def test_exact_copies_are_one_result_before_any_analysis(corpus):
    answer = corpus.ask("peegel")
    assert (answer.total, answer.duplicates) == (2, 1)
    assert [each.url for each in answer.results] == ["http://origin.test/article"]
    assert corpus.urls("peegel site:mirror.test") == ["http://mirror.test/a?b"]


def test_many_such_copies_do_not_crowd_the_others_out(corpus):
    found = whole_list(corpus, "uus", match="auto")
    assert sorted(int(url.rpartition("/")[2]) for url in found) == list(range(24))


@pytest.mark.parametrize("query", ["küpsis", "tühi"])
def test_another_title_or_no_text_makes_no_duplicate(corpus, query):
    assert corpus.names(query) == {"1", "2"}


@pytest.mark.parametrize("match", ["auto", "all"])
@pytest.mark.parametrize(("query", "groups"), [("vacuum", CHAPTERS), ("rarely", 3)])
def test_each_group_of_mirrors_shows_once_as_its_first_page(corpus, query, groups, match):
    found = whole_list(corpus, query, match=match)
    assert sorted(found) == sorted(f"http://m0.test/{number}" for number in range(groups))


def test_duplicates_that_were_never_read_are_counted_too(corpus):
    answer = corpus.ask("rarely", match="auto")
    assert (answer.total, answer.duplicates) == (3 * MIRRORS, 3 * (MIRRORS - 1))


def test_if_a_filter_removes_the_first_page_another_shows(corpus):
    assert len(whole_list(corpus, "vacuum site:m7.test", match="auto")) == CHAPTERS
    assert corpus.urls("c5 -site:m0.test", match="auto") == ["http://m1.test/5"]


def test_if_the_gate_removes_the_first_page_the_next_shows(corpus):
    gate = Gate(blocks=Blocks.of(["m0.test", "http://uni.test/2027-28/law"]))
    snapshot = Snapshot.take(corpus.index, Settings(), gate)
    (chapter,), (law,) = (
        search(snapshot, Request(q=query, match="auto")).results for query in ("c5", "law")
    )
    assert (chapter.url, law.url) == ("http://m1.test/5", "http://uni.test/2026-27/law")
    assert [each.label for each in law.editions] == YEARS[2:]


def test_the_current_edition_comes_first_and_lists_the_others(corpus):
    (result,) = corpus.ask("law", match="auto").results
    assert result.url == "http://uni.test/2027-28/law"
    assert [each.label for each in result.editions] == YEARS[1:]


@pytest.mark.parametrize("query", ["law 2024", "2024-25 law"])
def test_a_query_that_names_an_edition_gets_it(corpus, query):
    assert corpus.urls(query, match="auto") == ["http://uni.test/2024-25/law"]


def test_an_old_edition_shows_for_what_only_it_says(corpus):
    assert corpus.urls("roman", match="auto") == ["http://uni.test/2026-27/law"]


@pytest.mark.parametrize("parameters", [{"match": "all"}, {"match": "auto", "duplicates": True}])
def test_editions_fold_only_under_auto(corpus, parameters):
    found = corpus.urls("law", **parameters)
    assert (found[0], len(found)) == ("http://uni.test/2027-28/law", len(YEARS))


@pytest.mark.parametrize(
    ("match", "factor", "query", "shown"),
    [
        ("m0.test", 0.9, "c5", "http://m1.test/5"),
        ("//m9*/5$", 2, "c5", "http://m9.test/5"),
        ("/2025-26/", 3, "law", "http://uni.test/2025-26/law"),
    ],
)
def test_the_owners_weights_choose_among_them(corpus, match, factor, query, shown):
    settings = validate({"search": {"weights": [{"match": match, "factor": factor}]}}, "The test")
    (result,) = corpus.ask(query, settings, match="auto", explain=True).results
    assert result.url == shown
    assert sum(each.score for each in result.explanation) == pytest.approx(result.score, 1e-3)
