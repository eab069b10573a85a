"""Words and vectors as two sources of candidates, with one score.

A page scores for its words and for its meaning, and its place in its site multiplies both. One
request reads the vectors of the pages that the words found, and finds the pages that are nearest.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from heapq import nlargest
from statistics import median
from typing import NamedTuple

from otsing.index import fields
from otsing.index.reader import Json
from otsing.index.view import IndexView
from otsing.search import auto, meaning
from otsing.search.hits import Gain, Hit, at, hits_in, reading
from otsing.search.meaning import Likeness, Meaning, QueryVector
from otsing.search.ranking.clauses import Clause
from otsing.search.ranking.query import RankedQuery
from otsing.search.ranking.scoring import Signal
from otsing.search.steps import Steps, ask

_NEAREST = 40  # pages that are read for their vectors
_MOST_BY_MEANING = 10  # that are listed although they do not match
_MARGIN = 0.2  # by which such a page's similarity may fall short of the best
_LEAST_SPREAD = 0.2  # among a few pages that are all as near, the nearest gains less
_IF_PUT_DOWN = 0.4  # the power of a factor below 1 that scales a similarity against the floor
_IF_TRANSLATION = 0.7  # of the gain; to the model, a page and its translations are all the same
_MATCHES = "* matches"  # a probe, named as no word's is


class _Compared(NamedTuple):
    hit: Hit
    factor: float  # the product of its `Scoring.factors`
    likeness: Likeness


class Fusion:
    """With no arguments, it adds nothing."""

    def __init__(
        self, compared: Sequence[_Compared] = (), further: Sequence[Hit] = (), weight: float = 0
    ) -> None:
        self._compared, self._weight = {each.hit.url: each for each in compared}, weight
        self._further = further
        self.by_meaning = [hit for hit in further if hit.is_by_meaning]

    def further(self) -> list[Hit]:
        """The nearest pages that the words' best lack. Each call gives hits of its own to weigh."""
        return list(map(replace, self._further))

    def weigh(self, hits: Sequence[Hit], languages: Sequence[str]) -> None:
        """A page with no vector yet gains as much as a typical one, so it is not pushed down."""
        known = [self._compared.get(hit.url) for hit in hits]
        if not any(known):
            return
        # The best score by words, as it was before its factors.
        unit = hits[0].score / (known[0].factor if known[0] else 1) or 1
        best, low = _range(self._compared.values())
        scale = self._weight * unit / max(best - low, _LEAST_SPREAD)
        gains = {
            x.hit.url: scale * x.factor * max(x.likeness.similarity - low, 0)
            for x in filter(None, known)
        }
        for hit in hits:
            if languages and hit.url in gains and hit.language not in languages:
                gains[hit.url] *= _IF_TRANSLATION
        typical, is_a_term = median(gains.values()), self._weight <= meaning.TERM_WEIGHT
        for hit, compared in zip(hits, known, strict=True):
            if compared:
                similarity, passage = compared.likeness
                # A term is best shown where the page has it, and a short passage is near to any.
                hit.passage = None if is_a_term and not hit.is_by_meaning else passage
                text = f"By the language model, it is {max(similarity, 0):.0%} like the query."
            else:
                text = "It has no vector yet, so it counts as a typical match in meaning."
            hit.add(Gain(Signal.MEANING, gains.get(hit.url, typical), text))


def find(
    view: IndexView,
    query: RankedQuery,
    head: Sequence[Hit],
    model: Meaning,
    text: str,
    *,
    may_add: bool = False,
    probes: Sequence[Clause] = (),
) -> Steps[Fusion]:
    """`head` has the words' best. With `may_add`, a page need not match the words to be listed."""
    criteria = query.criteria
    is_widened = may_add and criteria.needed is not None
    if not (
        weight := meaning.weight(text, criteria, has_full_matches=bool(head) and not is_widened)
    ):
        return Fusion()
    vector = model.vector(text)
    quotes = [] if head else meaning.untranslated_quotes(criteria, view)
    pages = auto.binding_clause(criteria, but=quotes) if may_add else criteria.clause
    matches = {"bool": {"filter": criteria.clause, "_name": _MATCHES}}
    nearest = {
        "query": vector.nearest({"bool": {"filter": pages, "must_not": query.placing.crowding}}),
        "rescore": query.rescoring(_NEAREST, first_share=0),
        "size": _NEAREST,
    }
    searches = {"nearest": (view.pages, nearest | _reading(query, [matches, *probes]))}
    if head:
        own = {"query": at(hit.url for hit in head), "size": len(head)}
        searches["head"] = view.pages, own | _reading(query, [])
    answers = yield from ask(searches)
    known = _compared(answers["head"], query, vector) if head else []
    listed = {hit.url for hit in head}
    others = [x for x in _compared(answers["nearest"], query, vector) if x.hit.url not in listed]
    further = [each.hit for each in others if _MATCHES in each.hit.probes]
    if lacking := [each for each in others if _MATCHES not in each.hit.probes]:
        best, low = _range([*known, *others])
        floor = meaning.floor(criteria, vector, view, best, low)
        further += _near_enough(lacking, max(floor, best - _MARGIN))
    return Fusion([*known, *others], further, weight)


def _reading(query: RankedQuery, probes: list[Clause]) -> Json:
    probing = {"filter": {"match_all": {}}, "should": [*probes, *query.scoring.factor_probes()]}
    read = reading(displays=False, also=[fields.VECTOR, *query.scoring.factor_fields()])
    return read | {"post_filter": {"bool": probing}, "track_total_hits": False}


def _compared(answer: Json, query: RankedQuery, vector: QueryVector) -> list[_Compared]:
    return [
        _Compared(hit, query.scoring.factor(values, hit.probes), likeness)
        for hit, found in zip(hits_in(answer), answer["hits"]["hits"], strict=True)
        if fields.VECTOR in (values := found["fields"])
        if (likeness := vector.likeness(values[fields.VECTOR][0]))
    ]


def _range(compared: Iterable[_Compared]) -> tuple[float, float]:
    """The similarities of the first and the last of the nearest pages."""
    nearest = nlargest(_NEAREST, (each.likeness.similarity for each in compared))
    return nearest[0], nearest[-1]


def _near_enough(lacking: list[_Compared], least: float) -> list[Hit]:
    """A listing or a past event must be nearer: one of few words is near to any short query."""

    def nearness(each: _Compared) -> float:
        return float(each.likeness.similarity * min(each.factor, 1) ** _IF_PUT_DOWN)

    near = sorted((x for x in lacking if nearness(x) >= least), key=nearness, reverse=True)
    return [replace(each.hit, is_by_meaning=True) for each in near[:_MOST_BY_MEANING]]
