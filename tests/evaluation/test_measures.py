from math import log2

import pytest

from otsing.evaluation.measures import measure


def ranking(*docs):
    return [(doc, 10.0 - place) for place, doc in enumerate(docs)]


def test_60_hits_30_noise_and_15_misses_are_two_thirds_precision_and_four_fifths_recall():
    qrels = {"1": {f"good{n}": 1 for n in range(75)}}
    run = {"1": ranking(*(f"good{n}" for n in range(60)), *(f"bad{n}" for n in range(30)))}
    found = measure(run, qrels, documents=200)
    assert (found.hits, found.noise, found.misses, found.rejects) == (60, 30, 15, 95)
    assert (found.precision, found.recall, found.f1) == pytest.approx((2 / 3, 0.8, 8 / 11))


def test_the_ranked_measures_agree_with_their_definitions():
    qrels = {"1": {"a": 1, "b": 3, "c": 1, "x": 0}}
    found = measure({"1": ranking("x", "a", "y", "b")}, qrels, documents=10)
    assert found.mrr == pytest.approx(1 / 2)
    assert found.map == pytest.approx((1 / 2 + 2 / 4) / 3)
    ideal = 3 + 1 / log2(3) + 1 / log2(4)
    assert found.ndcg_at_10 == pytest.approx((1 / log2(3) + 3 / log2(5)) / ideal)
    assert (found.curve[0], found.curve[6], found.curve[10]) == pytest.approx((0.5, 0.5, 0))


def test_a_query_that_finds_nothing_counts_as_zero():
    found = measure({"1": ranking("a"), "2": []}, {"1": {"a": 1}, "2": {"b": 1}}, documents=2)
    assert (found.map, found.mrr, found.ndcg_at_10, found.recall) == (0.5, 0.5, 0.5, 0.5)


def test_a_run_that_finds_nothing_at_all_is_all_misses():
    found = measure({"1": []}, {"1": {"a": 1}}, documents=3)
    assert (found.misses, found.rejects, found.precision, found.f1, found.map) == (1, 2, 0, 0, 0)


@pytest.mark.parametrize("score", [0.0, 7.25, 1e6])
@pytest.mark.parametrize(("relevant", "rank"), [("a", 1), ("z", 2), ("m", 3)])
def test_equal_scores_are_judged_in_the_order_shown(score, relevant, rank):
    run = {"1": [(doc, score) for doc in "azm"]}
    assert measure(run, {"1": {relevant: 1}}, documents=3).mrr == pytest.approx(1 / rank)
