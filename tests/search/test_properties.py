"""What holds for every query."""

import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from otsing.connections import embedded
from otsing.model.settings import Settings
from otsing.search.request import Match, Model
from otsing.web import events
from otsing_local.invoke import invoke
from tests.search.corpus import page
from tests.search.strategies import typed_queries

WORDS = ["katus", "plekk", "kivi", "puit", "savi"]
SETS = [words for count in range(len(WORDS) + 1) for words in combinations(WORDS, count)]
PAGES = {f"http://s{n % 3}.test/{n}": " ".join([*words, f"nr{n}"]) for n, words in enumerate(SETS)}


@pytest.fixture(scope="module")
def corpus(make_corpus):
    return make_corpus([page(url, text) for url, text in PAGES.items()])


def _having(text):
    return {url for url in PAGES if text in PAGES[url]}


_operands = st.sampled_from(
    [(word, _having(word)) for word in WORDS]
    + [(f'"{one} {other}"', _having(f"{one} {other}")) for one, other in combinations(WORDS[:3], 2)]
    + [("pl*", _having("plekk")), ("site:s1.test", {url for url in PAGES if "s1." in url})]
)
_queries = st.recursive(
    _operands,
    lambda parts: (
        st.builds(lambda a, b: (f"({a[0]} {b[0]})", a[1] & b[1]), parts, parts)
        | st.builds(lambda a, b: (f"({a[0]} OR {b[0]})", a[1] | b[1]), parts, parts)
        | st.builds(
            lambda a, b, c: (f"({a[0]} AND {b[0]} OR {c[0]})", a[1] & (b[1] | c[1])), *[parts] * 3
        )
        | st.builds(lambda a: (f"NOT {a[0]}", set(PAGES) - a[1]), parts)
    ),
    max_leaves=8,
)


@given(_queries)
def test_the_boolean_model_is_set_arithmetic_in_url_order(corpus, case):
    query, expected = case
    assert corpus.urls(query, model="boolean", per_site=0, size=100) == sorted(expected)


@given(_queries, st.sampled_from([Model.WEB, Model.BM25, Model.VSM]))
def test_the_ranked_models_find_the_same_set(corpus, case, model):
    query, expected = case
    found = corpus.urls(f"nr* {query}", model=model, match="all", per_site=0, size=100)
    assert set(found) == expected


@pytest.fixture(scope="module")
def api(corpus, tmp_path_factory, opensearch_url, module_index_prefix):
    connections = embedded(tmp_path_factory.mktemp("data"), opensearch_url, module_index_prefix)

    def get(path, **parameters):
        response = invoke("search", events.get(path, parameters), connections, Settings())
        return response["statusCode"], json.loads(response["body"])

    return get


@given(typed_queries, st.sampled_from(Model), st.sampled_from(Match), st.booleans())
def test_any_text_gets_an_answer_or_a_reason(api, text, model, match, explain):
    status, body = api("/api/search", q=text, model=model, match=match, explain=str(explain))
    assert (status, "results" in body, "error" in body) in [(200, True, False), (400, False, True)]
    assert api("/api/suggest", q=text)[0] == 200


@pytest.mark.parametrize("model", Model)
@pytest.mark.parametrize(
    "text",
    [
        "katus\ud800",
        "".join(map(chr, range(0x5000, 0x5000 + 1000))),
        "ü" * 1000,
        "ü" * 999 + "*",
        " ".join(f"katustele{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(64)),
        " OR ".join(f"k{n}*" for n in range(64)),
        "site:a " * 140,
        "katus after:0001 before:9999-12-31",
        "katus site:a.test/" + "屋" * 200,
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_the_largest_and_oddest_queries_are_answered(api, text, model):
    assert api("/api/search", q=text, model=model, explain="true")[0] == 200
