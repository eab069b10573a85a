"""A private page leaves no trace for a visitor who is not in its audience."""

from dataclasses import replace

import pytest

from otsing.model import urls
from otsing.model.settings import Settings
from otsing.search import suggestions
from otsing.search.request import Request
from otsing.search.searcher import finds_anything, search
from tests.search.corpus import Corpus, page, snapshot_of

STAFF, BOARD = frozenset({"staff"}), frozenset({"board"})
NOTICE = "The office opens at nine and the salary desk closes at five on every working day"
PUBLIC_PAGES = [
    page("http://a.test/hours?from=menu", NOTICE, "Hours", language="en"),
    page("http://a.test/jobs", "We pay a fair salary for fair work.", "Jobs", language="en"),
]
PRIVATE_PAGES = [
    replace(each, audience="staff")
    for each in (
        page("http://a.test/hours", NOTICE, "Hours", language="en", rank=9),
        page("http://hr.test/1", "Salary redundancies come in May.", "Redundancies", language="en"),
        page("http://hr.test/2", "Зарплата salary", language="ru", filetype="pdf"),
    )
] + [replace(page("http://hr.test/3", "The salary of the chair", language="en"), audience="board")]
SETTINGS = Settings.model_validate(
    {"search": {"pins": [{"queries": ["salary"], "url": "http://hr.test/1"}]}}
)


@pytest.fixture(scope="module")
def mixed(make_corpus):
    return make_corpus(PUBLIC_PAGES + PRIVATE_PAGES).index


@pytest.fixture(scope="module")
def public(opensearch_url, module_index_prefix):
    index = Corpus(opensearch_url, f"{module_index_prefix}-alone", PUBLIC_PAGES).index
    yield index
    index.drop()


def ask(index, q, audiences=frozenset(), **parameters):
    request = Request(q=q, per_site=0, explain=True, facets=True, **parameters)
    return search(snapshot_of(index, SETTINGS), request, audiences=audiences).model_copy(
        update={"took_ms": 0}
    )


def found(index, q, audiences=frozenset()):
    return {result.url for result in ask(index, q, audiences).results}


@pytest.mark.parametrize("match", ["auto", "any"])
@pytest.mark.parametrize(
    "q",
    ["salary", "redundancies", "redunadncies", "red*", "office desk", "site:hr.test", "зарплаты"],
)
def test_others_get_the_very_answer_of_an_index_without_private_pages(mixed, public, q, match):
    expected = ask(public, q, match=match)
    assert ask(mixed, q, match=match) == expected
    assert ask(mixed, q, frozenset({"guests"}), match=match) == expected


def test_nor_do_others_see_them_in_suggestions_or_counts(mixed, public):
    for text in ("redu", "salary "):
        assert suggestions.suggest(snapshot_of(mixed), text) == suggestions.suggest(
            snapshot_of(public), text
        )
    assert finds_anything(snapshot_of(mixed), [Request(q="redundancies")]) == [False]
    assert mixed.count() == 2


def test_an_audience_finds_its_own_pages_and_the_public_ones(mixed):
    assert found(mixed, "salary site:hr.test", STAFF) == {"http://hr.test/1", "http://hr.test/2"}
    assert found(mixed, "salary site:hr.test", BOARD) == {"http://hr.test/3"}
    assert ask(mixed, "salary", STAFF | BOARD).total == 6
    assert len(found(mixed, "office", STAFF)) == 2  # duplicates never span audiences
    assert ask(mixed, "redunadncies", STAFF).suggestion == "redundancies"
    assert suggestions.suggest(snapshot_of(mixed), "redu", audiences=STAFF) == ["redundancies"]


def test_equal_pages_score_alike_whatever_their_audiences(mixed):
    one, other = ask(mixed, "office", STAFF, model="bm25", duplicates=True).results
    assert one.score == other.score == pytest.approx(sum(x.score for x in one.explanation))


def test_the_operator_sees_every_page(mixed):
    assert mixed.unrestricted().count() == 6
    assert mixed.describe(urls.page_id("http://hr.test/1"))["title"] == "Redundancies"


def test_a_page_follows_its_audience_through_changes_and_a_rebuild(opensearch_url, index_prefix):
    url = "http://a.test/moving"
    id, document = urls.page_id(url), page(url, "katus")
    index = Corpus(opensearch_url, index_prefix, [document]).index

    def finders_after(audience, version):
        index.write({id: audience and replace(document, audience=audience)}, version)
        index.refresh()
        view = snapshot_of(index).view
        return {x for x in ("public", "staff", "board") if view(frozenset({x})).count()}

    assert finders_after("staff", 3) == {"staff"}
    assert finders_after("public", 2) == {"staff"}  # a late write of an older state
    name = index.alias.begin()
    assert finders_after("board", 4) == {"board"}
    index.alias.finish(name)
    assert found(index, "katus", BOARD) == {url}
    index.remove(url=url)
    assert index.unrestricted().count() == 0
    assert finders_after("board", 5) == {"board"}
    assert finders_after(None, 6) == set()
