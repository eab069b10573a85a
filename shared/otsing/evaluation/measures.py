"""How good a run is, by trec_eval's measures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from otsing import extras
from otsing.evaluation.collection import Qrels

RECALL_LEVELS = tuple(tenths / 10 for tenths in range(11))

Ranking = Sequence[tuple[str, float]]  # documents and their scores, the best first
Run = Mapping[str, Ranking]  # by query id


@dataclass(frozen=True)
class Measures:
    """The four counts are sums over the queries, and precision, recall and F1 follow from them.

    The others are means over the queries.
    """

    hits: int  # found and relevant
    noise: int  # found, not relevant
    misses: int  # relevant, not found
    rejects: int  # rightly not found
    precision: float
    recall: float
    f1: float
    map: float
    mrr: float
    ndcg_at_10: float
    curve: tuple[float, ...]  # interpolated precision at each of RECALL_LEVELS


def measure(run: Run, qrels: Qrels, documents: int) -> Measures:
    """`documents` counts the whole collection, with any relevant ones that the index lacks."""
    extras.ensure(extras.EVALUATION)
    from ir_measures import AP, RR, IPrec, NumRelRet, calc_aggregate, nDCG

    curve = [IPrec @ level for level in RECALL_LEVELS]
    scores = {query: dict(untied(ranking)) for query, ranking in run.items() if ranking}
    found = calc_aggregate([NumRelRet, AP, RR, nDCG @ 10, *curve], qrels, scores)
    hits = int(found[NumRelRet])
    retrieved = sum(len(run.get(query, ())) for query in qrels)
    relevant = sum(grade > 0 for grades in qrels.values() for grade in grades.values())
    return Measures(
        hits=hits,
        noise=retrieved - hits,
        misses=relevant - hits,
        rejects=documents * len(qrels) - retrieved - relevant + hits,
        precision=hits / max(retrieved, 1),
        recall=hits / max(relevant, 1),
        f1=2 * hits / max(retrieved + relevant, 1),
        map=found[AP],
        mrr=found[RR],
        ndcg_at_10=found[nDCG @ 10],
        curve=tuple(found[point] for point in curve),
    )


def untied(ranking: Ranking) -> Ranking:
    """The same order with scores that strictly fall, even as 32-bit floats.

    trec_eval ignores ranks, and would put equal scores in an order that no visitor sees.
    """
    falling: list[tuple[str, float]] = []
    for doc, score in ranking:
        if falling:
            above = falling[-1][1]
            score = min(score, above - 1e-6 * max(abs(above), 1))
        falling.append((doc, score))
    return falling
