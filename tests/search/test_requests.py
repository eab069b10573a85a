"""How many requests a search makes to OpenSearch, and what it does when time runs out."""

import threading
from dataclasses import replace

import pytest

from otsing.index.connection import Connection
from otsing.model.catalogue import Entry
from otsing.model.settings import validate
from otsing.model.signals import Group
from otsing.search import session
from otsing.search.answer import Notice
from otsing.search.request import Request
from otsing.search.searcher import search
from tests.search.corpus import page
from tests.support.threads import stray_threads

SETTINGS = validate(
    {
        "search": {
            "pins": [{"queries": ["roof"], "url": "http://s0.test/0"}],
            "synonyms": [["roof", "housetop"]],
            "weights": [{"match": "/7", "factor": 0.2}],
        },
        "sections": {"First": ["s0.test", "s1.test"]},
    },
    "The test",
)


def story(site, number, **more):
    text = f"Repair the leaking roof of house h{site}x{number}, WHERE slate IS NOT NULL."
    return page(f"http://s{site}.test/{number}", text, language="en", **more)


@pytest.fixture(scope="module")
def corpus(make_corpus):
    mirrored = (
        story(
            site,
            number,
            place={"group": Group(str(number), min(site - 4, 3), f"http://s4.test/{number}")},
        )
        for site in range(4, 9)
        for number in range(25)
    )
    return make_corpus(
        [
            *(story(site, number) for site in range(4) for number in range(30)),
            *mirrored,
            replace(story(0, "staff"), audience="staff"),
            page("http://s0.test/gutter", "Clean the gutter.", language="en"),
        ],
        [Entry("http://gone.test/", "Roof menders", "They repair a roof.", "Trades")],
    )


@pytest.fixture
def ask(corpus, monkeypatch):
    """The answer, and the requests that it took."""
    snapshot, made, call = corpus.snapshot(SETTINGS), [], Connection.call
    strays = stray_threads()

    def noting(*given, **named):
        if threading.current_thread() not in strays:
            made.append(given)
        return call(*given, **named)

    monkeypatch.setattr(Connection, "call", noting)

    def ask(q, audiences=frozenset(), **parameters):
        made.clear()
        return search(snapshot, Request(q=q, **parameters), audiences=audiences), len(made)

    return ask


@pytest.mark.parametrize("audiences", [frozenset(), frozenset({"staff"})])
@pytest.mark.parametrize(
    ("query", "parameters"),
    [
        ("roof", {"match": "auto"}),
        ("roof", {"match": "all"}),
        ("leaking roof", {"match": "any", "section": "first"}),
        ("how do I repair a leaking roof?", {"match": "auto"}),
        ("slate IS NOT NULL", {"match": "auto"}),
        ("roof -gutter lang:en", {"match": "auto"}),
        ("leaking roo", {"match": "auto", "partial": True}),
        ("repair", {"match": "auto", "sort": "date"}),
        ("repair", {"match": "auto", "size": 100}),
    ],
)
def test_a_search_that_finds_enough_takes_one_request(ask, query, parameters, audiences):
    answer, requests = ask(query, audiences, facets=True, **parameters)
    assert (requests, len(answer.results) >= 10, bool(answer.facets.site)) == (1, True, True)


@pytest.mark.parametrize(
    "query",
    [
        "leakng roof",
        "how do I repiar a leaking gutter zeppelin",
        "gutter slate site:s0.test",
        "slate IS NOT NULL -zeppelin airship",
        '"roof AND slate"',
        "reapir zeppelin_mast",
    ],
)
@pytest.mark.parametrize("sort", ["relevance", "date"])
def test_no_first_page_takes_more_than_three(ask, query, sort):
    answer, requests = ask(query, match="auto", facets=True, sort=sort)
    assert answer.results
    assert requests <= 3


def test_a_snapshot_keeps_its_generation_until_something_changes(corpus):
    assert corpus.snapshot().generation == corpus.snapshot().generation
    assert corpus.snapshot().generation != corpus.snapshot(SETTINGS).generation


@pytest.mark.parametrize("how", ["partly", "with an error"])
def test_a_search_that_runs_out_of_time_gives_what_it_can_and_says_so(corpus, monkeypatch, how):
    sent, read, snapshot = [], corpus.index.read, corpus.snapshot()

    def late(path, body):
        sent.append(body)
        answers = read(path, body)["responses"]
        if how == "partly":
            return {"responses": [each | {"timed_out": True} for each in answers]}
        error = {"error": {"type": "time_exceeded_exception"}, "status": 500}
        return {"responses": [error] * len(answers) if len(sent) == 1 else answers}

    monkeypatch.setattr(corpus.index, "read", late)
    monkeypatch.setattr(session, "_SMALL_INDEX", 0)
    monkeypatch.setattr(session, "_TICK_MS", 10_000)  # so that the real server is never late
    answer = search(snapshot, Request(q="roof", match="auto"))
    assert all(b'"timeout":"10000ms"' in body for body in sent)
    assert (answer.cut_short, answer.total_is_exact, len(answer.results)) == (True, False, 20)
    assert Notice.CUT_SHORT in answer.notices
