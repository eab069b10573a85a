"""bm25 and vsm against the textbooks' arithmetic, worked here on plain lists of words."""

import random
from collections import Counter
from math import hypot, log

import pytest

from tests.search.corpus import Corpus, page

VOCABULARY = "roof tin wall door glass brick stone nail".split()  # noqa: SIM905
_random = random.Random(4)
PAGES = {
    f"http://s{number}.test/p": _random.choices(
        VOCABULARY, range(8, 0, -1), k=_random.randint(2, 30)
    )
    for number in range(25)
}
QUERIES = ["nail", "roof stone", "glass glass brick door", "tin unheard"]


@pytest.fixture(scope="module")
def corpus(opensearch_url, module_index_prefix):
    # Half of the pages have plurals, which count as the word itself.
    pages = [
        page(
            url,
            " ".join(word + "s" * (len(text) % 2 and word != "glass") for word in text),
            title,
            language="en",
        )
        for url, (title, *text) in PAGES.items()
    ]
    return Corpus(opensearch_url, module_index_prefix, pages)


def having(word):
    return sum(word in text for text in PAGES.values())


def okapi(query, text, k1=1.2, b=0.75):
    average = sum(map(len, PAGES.values())) / len(PAGES)
    return sum(
        log(1 + (len(PAGES) - having(word) + 0.5) / (having(word) + 0.5))
        * text.count(word)
        * (k1 + 1)
        / (text.count(word) + k1 * (1 - b + b * len(text) / average))
        for word in query
    )


def cosine(query, text):
    lnc = {word: 1 + log(count) for word, count in Counter(text).items()}
    ltc = {
        word: (1 + log(count)) * log(len(PAGES) / having(word))
        for word, count in Counter(query).items()
        if having(word)
    }
    product = sum(weight * lnc.get(word, 0) for word, weight in ltc.items())
    return product / hypot(*lnc.values()) / hypot(*ltc.values())


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize(("model", "formula"), [("bm25", okapi), ("vsm", cosine)])
def test_scores_are_the_formulas_up_to_a_constant(corpus, query, model, formula):
    results = corpus.ask(query, model=model, size=100).results
    expected = {
        url: score for url, text in PAGES.items() if (score := formula(query.split(), text))
    }
    constant = results[0].score / expected[results[0].url]
    scores = {result.url: result.score / constant for result in results}
    assert scores == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("model", ["bm25", "vsm"])
def test_filters_and_exclusions_narrow_the_list_and_leave_the_scores(corpus, model):
    def scores(query):
        return {each.url: each.score for each in corpus.ask(query, model=model, size=100).results}

    expected = {url: score for url, score in scores("door").items() if "nail" not in PAGES[url]}
    assert scores("door -nail site:test lang:en") == expected != {}
