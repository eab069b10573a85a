"""The whole list: the limit per site, and turning its pages."""

from collections import Counter

import pytest

from otsing.search.answer import Notice
from otsing.search.limits import DEPTH, MAX_COUNTED
from otsing.search.ranking.query import RESCORED
from otsing.search.request import Model
from otsing.search.searcher import ranked
from tests.search.corpus import page

HUGE = DEPTH + 50
SMALL_SITES = 15


@pytest.fixture(scope="module")
def corpus(make_corpus):
    huge = [page(f"http://huge.test/{n}", f"katus hiid nr{n}", "Katus") for n in range(HUGE)]
    small = [
        page(f"http://{www}s{site}.test/{n}", f"pikas jutus on katus ja kääbus nr{site}x{n}")
        for site in range(SMALL_SITES)
        for n, www in enumerate(["", "", "www."])
    ]
    return make_corpus(huge + small)


def every_page(corpus, query, **parameters):
    first = corpus.ask(query, **parameters)
    return [first] + [corpus.ask(query, page=n, **parameters) for n in range(2, first.pages + 1)]


def sites(answers):
    return Counter(result.site for answer in answers for result in answer.results)


@pytest.mark.parametrize("model", ["web", "bm25", "vsm", "boolean"])
def test_a_site_with_over_a_thousand_matches_pushes_no_other_off(corpus, model):
    answers = every_page(corpus, "katus", model=model)
    assert [len(answer.results) for answer in answers] == [20, 12]
    assert set(sites(answers).values()) == {2}
    assert (answers[0].total, answers[-1].notices) == (HUGE + 3 * SMALL_SITES, [])


@pytest.mark.parametrize("per_site", [0, 1, 2])
def test_turning_pages_neither_repeats_nor_skips_among_equal_scores(corpus, per_site):
    answers = every_page(corpus, "kääbus", size=7, per_site=per_site)
    turned = [result.url for answer in answers for result in answer.results]
    assert turned == corpus.urls("kääbus", size=100, per_site=per_site)
    assert len(set(turned)) == SMALL_SITES * (per_site or 3)
    assert answers[-1].results


def test_a_page_past_the_last_is_empty(corpus):
    answer = corpus.ask("kääbus", page=3)
    assert (answer.page, answer.pages, answer.results) == (3, 2, [])


def test_so_is_a_page_far_past_the_depth(corpus):
    assert corpus.ask("katus", page=DEPTH, size=100).results == []


def test_the_list_ends_at_the_stated_depth_and_its_last_page_says_so(corpus):
    last = corpus.ask("katus", per_site=0, page=DEPTH // 20)
    assert (last.pages, len(last.results), last.notices) == (DEPTH // 20, 20, [Notice.TOO_DEEP])


@pytest.mark.parametrize("parameters", [{"per_site": 0}, {"per_site": 150}, {"per_site": 3}])
def test_a_long_list_is_the_same_whichever_page_is_asked_for_first(corpus, parameters):
    answers = every_page(corpus, "katus", size=90, **parameters)
    found = [result for answer in answers for result in answer.results]
    most = parameters["per_site"]
    assert len({each.url for each in found}) == len(found) == (most + 45 if most else DEPTH)
    assert [each.score for each in found] == sorted((x.score for x in found), reverse=True)
    assert {answer.pages for answer in answers} == {len(answers)}


def test_a_long_query_under_vsm_gets_the_models_own_scores(corpus):
    query = " ".join(["kääbus", *(f"nr{n}" for n in range(20)), "katus"])
    expected = dict(ranked(corpus.snapshot(), query, Model.VSM, 100))
    found = corpus.ask(query, model="vsm", per_site=0).results
    assert [each.score for each in found] == pytest.approx([*expected.values()][:20])


def test_the_limit_is_off_when_all_matches_are_on_one_site(corpus):
    assert sites([corpus.ask("hiid")]) == {"huge.test": 20}


def test_the_limit_is_off_with_site_but_not_with_its_negation(corpus):
    assert max(sites([corpus.ask("kääbus site:test", size=100)]).values()) > 2
    assert max(sites([corpus.ask("kääbus -site:s1.test")]).values()) == 2


@pytest.mark.parametrize("query", ["kääbus", '"ja kääbus', "kääbus OR", "(kääbus", "kääbus NOT"])
def test_more_from_site_finds_the_rest_even_after_a_sloppy_query(corpus, query):
    first = corpus.ask(query).results[0]
    rest = corpus.ask(first.more_from_site)
    assert sites([rest]) == {first.site: 3}
    assert rest.results[0].more_from_site is None


def test_under_auto_the_limit_hides_nothing(corpus):
    answers = every_page(corpus, "kääbus", match="auto")
    assert (set(sites(answers).values()), answers[0].limited) == ({3}, False)
    assert sites([corpus.ask("katus", match="auto")]) == {"huge.test": 20}


def test_under_auto_a_sites_third_result_yields_to_its_near_equals(corpus):
    first = corpus.ask("kääbus", match="auto", size=15)
    assert max(sites([first]).values()) == 2


def test_the_limit_is_exact_under_auto_if_it_was_asked_for(corpus):
    assert set(sites(every_page(corpus, "katus", match="auto", per_site=2)).values()) == {2}


def test_the_limit_is_exact_in_the_order_of_dates(corpus):
    answers = every_page(corpus, "katus", sort="date")
    assert list(sites(answers).values()) == [2] * (SMALL_SITES + 1)


@pytest.mark.parametrize(
    ("match", "total", "notices"),
    [("all", HUGE, []), ("any", HUGE, []), ("auto", MAX_COUNTED, [Notice.LOWER_BOUND])],
)
def test_only_auto_stops_counting(corpus, match, total, notices):
    answer = corpus.ask("hiid OR hiiglane", match=match)
    assert (answer.total, answer.total_is_exact, answer.notices) == (total, not notices, notices)
    assert answer.pages == DEPTH // 20


def test_a_result_past_the_second_phase_is_explained_as_such(corpus):
    last, first_past = (
        corpus.ask("hiid", size=1, page=page, explain=True).results[0]
        for page in (RESCORED, RESCORED + 1)
    )
    assert "first phase" not in [reason.part for reason in last.explanation]
    assert [(each.part, each.score) for each in first_past.explanation] == [
        ("first phase", first_past.score)
    ]
