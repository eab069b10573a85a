"""A query as OpenSearch is asked it: which pages match, and how each model scores them.

The `web` model ranks in two phases. The first scores the words alone, in a form that lets
OpenSearch skip pages that cannot be among the best. The second gives the best every signal.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from otsing.analysis.query import QueryAnalyzer, query_words
from otsing.index import fields
from otsing.search.limits import DEPTH
from otsing.search.ranking import matching
from otsing.search.ranking.classic import bm25, vsm
from otsing.search.ranking.clauses import Clause, either, worth
from otsing.search.ranking.scoring import Addend, Scoring, Signal
from otsing.search.ranking.web import QUESTION_WEIGHTS, web
from otsing.search.request import Match, Model, Sort
from otsing.search.syntax import tree
from otsing.search.syntax.tree import Node, Term, Where, Word

RESCORED = 300  # pages of each shard that get the second phase
RESCORED_IF_LONG = 200  # many words tell pages apart well, and each costs time for each page

_FEW_TERMS, _MANY_TERMS = 4, 16
_ANY_PAGE = worth(0, {"match_all": {}})
_MODELS = {Model.WEB: web, Model.BM25: bm25, Model.VSM: vsm}
# A rescored page gets the greater of its full score and this share of its first score, and the
# other pages keep this share. So no page overtakes one that was rescored.
_FIRST_SCORE_SHARE = 0.25
_SYNONYM_WEIGHT = 0.8  # of the typed words that it stands for
_SYNONYM_SIGNALS = (Signal.WORDS, Signal.TITLE, Signal.HEADINGS)
# A page written before index format 3 has no `fields.DATE`.
_NEWEST_FIRST = [
    {name: {"order": "desc", "unmapped_type": "date"}} for name in (fields.DATE, fields.MODIFIED)
]


@dataclass(frozen=True)
class Synonym:
    word: Word  # its text has spaces if it is several words
    stands_for: int  # how many of the query's words


@dataclass(frozen=True)
class Criteria:
    """What a page must have to match, and what it is scored by."""

    node: Node
    terms: tuple[Term, ...]  # to score; they may include words that `node` no longer asks for
    analyzer: QueryAnalyzer = field(compare=False)  # bound to the query as it was typed
    needed: int | None = None  # how many of `plain_parts(node)` a page must have; None is all
    synonyms: tuple[Synonym, ...] = ()  # to score; `node` has them as alternatives
    is_question: bool = False  # or a long query, as `match=auto` reads it

    @classmethod
    def of(cls, node: Node, match: Match, analyzer: QueryAnalyzer) -> "Criteria":
        criteria = cls(node, tuple(tree.wanted_terms(node)), matching.bound_to(node, analyzer))
        if match is not Match.ANY:
            return criteria
        # Filters and exclusions only narrow: without a phrase, one of the words must be there.
        has_phrase = any(map(tree.wanted_terms, binding_parts(node)))
        return replace(criteria, needed=0 if has_phrase else 1)

    @property
    def words(self) -> list[str]:
        """Those of `terms`, folded."""
        return [word for term in self.terms for word in query_words(term.text)]


@dataclass(frozen=True)
class RankedQuery:
    matching: Clause  # the set of matches, for use as a filter
    first_phase: Clause | None  # None if the full score is computed for every match
    scoring: Scoring
    by_date: bool = False
    window: int = RESCORED
    first_share: float = _FIRST_SCORE_SHARE  # 0 if the two phases' scores cannot be compared

    def without_sites(self, sites: Sequence[str]) -> "RankedQuery":
        def elsewhere(clause: Clause) -> Clause:
            return {"bool": {"must": clause, "must_not": {"terms": {fields.SITE: list(sites)}}}}

        first_phase = self.first_phase and elsewhere(self.first_phase)
        return replace(self, matching=elsewhere(self.matching), first_phase=first_phase)

    def body(self, *, rescore: bool = True) -> dict[str, Any]:
        """The part of a search's body that finds and orders the matches."""
        if not self.first_phase:
            return {"query": scored(self.matching, self.scoring), "sort": self.sort()}
        if not rescore and self.first_share:
            return {"query": {"bool": {"must": self.first_phase, "boost": self.first_share}}}
        second_phase = {
            "rescore_query": scored({"match_all": {}}, self.scoring),
            "query_weight": self.first_share,
            "score_mode": "max",
        }
        rescoring = {"window_size": self.window, "query": second_phase}
        return {"query": self.first_phase, "rescore": rescoring}

    def in_one_phase(self) -> Clause:
        """A query that scores each match no higher than `body` does, and if it can more cheaply."""
        if self.first_phase and self.first_share:
            return dict(self.body(rescore=False)["query"])
        return scored(self.matching, self.scoring)

    def sort(self) -> list[Any]:
        """For a search in one phase. Matches that nothing scores go in URL order."""
        is_scored = self.scoring.addends or self.scoring.factor
        ties = fields.TIE_BREAKER if is_scored else fields.URL
        return ["_score", ties] if not self.by_date else [*_NEWEST_FIRST, "_score", ties]


def ranked_query(criteria: Criteria, model: Model, sort: Sort = Sort.RELEVANCE) -> RankedQuery:
    scoring, clause = scoring_of(criteria, model), matching_clause(criteria)
    query = RankedQuery(clause, None, scoring, by_date=sort is Sort.DATE)
    if sort is Sort.DATE or not scoring.addends:
        return query
    if model is Model.WEB:
        window = RESCORED if len(criteria.terms) <= _FEW_TERMS else RESCORED_IF_LONG
        return replace(query, first_phase=_first_phase(criteria, clause, scoring), window=window)
    if scoring.factor and len(scoring.addends) > _MANY_TERMS:  # a factor lets no page be skipped
        by_words = scored(clause, scoring_of(criteria, Model.BM25))
        return replace(query, first_phase=by_words, window=DEPTH, first_share=0)
    return query


def matching_clause(criteria: Criteria) -> Clause:
    plain = plain_parts(criteria.node)
    if criteria.needed is None or not plain:
        return matching.matching(criteria.node, criteria.analyzer)
    # With the words as `should` clauses, and not under a filter, OpenSearch can skip by score.
    words = [_plain_clause(part, criteria.analyzer) for part in plain]
    binding = [matching.matching(part, criteria.analyzer) for part in binding_parts(criteria.node)]
    return {"bool": {"filter": binding, "should": words, "minimum_should_match": criteria.needed}}


def plain_parts(node: Node) -> list[Node]:
    """The words, and choices between words, that `match=any` and `match=auto` may do without."""
    return [part for part in dict.fromkeys(conjuncts(node)) if _is_plain(part)]


def binding_parts(node: Node) -> list[Node]:
    """The phrases, exclusions and filters, which hold under every `match`."""
    return [part for part in conjuncts(node) if not _is_plain(part)]


def conjuncts(node: Node) -> tuple[Node, ...]:
    return node.parts if isinstance(node, tree.And) else (node,)


def scoring_of(criteria: Criteria, model: Model) -> Scoring:
    if model is Model.BOOLEAN:
        return Scoring(is_unranked=True)
    if model is Model.WEB and criteria.is_question:
        scoring = web(criteria.terms, criteria.analyzer, QUESTION_WEIGHTS)
    else:
        scoring = _MODELS[model](criteria.terms, criteria.analyzer)
    synonyms = [_synonym_addend(synonym, model, criteria.analyzer) for synonym in criteria.synonyms]
    return replace(scoring, addends=scoring.addends + synonyms)


def scored(pages: Clause, scoring: Scoring) -> Clause:
    clauses = [each.clause for each in scoring.addends]
    if scoring.factor is None:
        return _summed(pages, clauses)
    return {
        "function_score": {
            "query": {"bool": {"filter": pages, "should": clauses}},
            "functions": scoring.factor[1],
            "score_mode": "sum",
            # With no words to score, as for a `site:` alone, the factor gives the order.
            "boost_mode": "multiply" if scoring.addends else "replace",
        }
    }


def _summed(pages: Clause | list[Clause], clauses: list[Clause]) -> Clause:
    """Those pages, scored by any of some clauses.

    If one of the clauses is required, Lucene goes by them and skips pages that score too little.
    Otherwise it goes by the filter, and scores every page.
    """
    return {"bool": {"filter": pages, "should": [*clauses, _ANY_PAGE], "minimum_should_match": 1}}


def _first_phase(criteria: Criteria, clause: Clause, scoring: Scoring) -> Clause:
    def clauses(*signals: Signal) -> list[Clause]:
        return [each.clause for each in scoring.addends if each.signal in signals]

    # A site's front page may say its name only once, and must still reach the second phase.
    names = clauses(Signal.NAME)
    if criteria.needed and not any(map(tree.wanted_terms, binding_parts(criteria.node))):
        return {"bool": {"must": clause, "should": names}} if names else clause
    # A word that is both filtered by and scored would be read twice, and no page skipped.
    words = {each.about: each.clause for each in scoring.addends if each.signal is Signal.WORDS}
    parts = list(dict.fromkeys(conjuncts(criteria.node))) if criteria.needed is None else []
    must, rest = [], []
    for part in parts:
        if (about := _scored_as_matched(part, criteria.analyzer)) in words:
            must.append(words.pop(about))
        else:
            rest.append(matching.matching(part, criteria.analyzer))
    should = [*words.values(), *clauses(Signal.SYNONYMS), *names]
    if must:
        return {"bool": {"must": must, "filter": rest, "should": should}}
    return _summed(rest or clause, should)


def _scored_as_matched(part: Node, analyzer: QueryAnalyzer) -> str:
    """`Addend.about` for a term whose scoring clause finds just the pages that it matches."""
    match part:
        case tree.Prefix(text, Where.ANYWHERE):
            return f"{text}*"
        case Word(text, Where.ANYWHERE) if len(analyzer.pieces(text)) <= 2:
            return text
    return ""


def _synonym_addend(synonym: Synonym, model: Model, analyzer: QueryAnalyzer) -> Addend:
    words = [Word(each) for each in synonym.word.text.split()]
    addends = _MODELS[model](words, analyzer).addends
    clause = {
        "filter": matching.term(synonym.word, analyzer),
        "should": [each.clause for each in addends if each.signal in _SYNONYM_SIGNALS],
        "boost": _SYNONYM_WEIGHT * synonym.stands_for / len(words),
    }
    return Addend(Signal.SYNONYMS, synonym.word.text, {"bool": clause})


def _is_plain(node: Node) -> bool:
    return isinstance(node, Word) or (isinstance(node, tree.Or) and all(map(_is_plain, node.parts)))


def _plain_clause(part: Node, analyzer: QueryAnalyzer) -> Clause:
    leaves = tree.wanted_terms(part)
    return either([matching.term(leaf, analyzer) for leaf in leaves])
