"""A query's tree as an OpenSearch query: what matches, and how each model scores it."""

from otsing.search.ranking.classic import bm25, vsm
from otsing.search.ranking.clauses import Clause
from otsing.search.ranking.matching import matching
from otsing.search.ranking.scoring import Scoring
from otsing.search.ranking.web import web
from otsing.search.request import Match, Model
from otsing.search.syntax.tree import Node, wanted_terms

_MODELS = {Model.WEB: web, Model.BM25: bm25, Model.VSM: vsm}


def to_dsl(tree: Node, model: Model, match: Match) -> Clause:
    return scored(matching(tree, match), scoring_of(tree, model))


def is_scored(query: Clause) -> bool:
    """Whether a query from `to_dsl` tells its matches apart. If not, they go in URL order."""
    return "function_score" in query or bool(query["bool"]["should"])


def scoring_of(tree: Node, model: Model) -> Scoring:
    return Scoring() if model is Model.BOOLEAN else _MODELS[model](wanted_terms(tree))


def scored(pages: Clause, scoring: Scoring) -> Clause:
    query = {"bool": {"filter": pages, "should": [each.clause for each in scoring.addends]}}
    if scoring.factor is None:
        return query
    return {
        "function_score": {
            "query": query,
            "functions": scoring.factor[1],
            "score_mode": "sum",
            # With no words to score, as for a `site:` alone, the factor gives the order.
            "boost_mode": "multiply" if scoring.addends else "replace",
        }
    }
