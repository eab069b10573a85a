"""The few kinds of OpenSearch query that everything is built from. None of them has a syntax."""

from collections.abc import Iterable, Sequence
from typing import Any

from otsing.analysis import terms

Clause = dict[str, Any]


def any_term(field: str, alternatives: Iterable[str], boost: float = 1) -> Clause:
    """Any of some keys, scored as if they were one word."""
    return {"match": {field: {"query": ",".join(alternatives), "boost": boost}}}


def any_form(field: str, word: str, boost: float = 1) -> Clause:
    return any_term(field, terms.of_query(word), boost)


def as_typed(field: str, words: Sequence[str], boost: float = 1) -> Clause:
    if len(words) == 1:
        return {"term": {field: {"value": words[0], "boost": boost}}}
    return {"match_phrase": {field: {"query": " ".join(words), "boost": boost}}}


def near(field: str, words: Sequence[str], slop: int, boost: float) -> Clause:
    """Words in any of their forms, at most `slop` moves away from being a phrase."""
    text = " ".join(",".join(terms.of_query(word)) for word in words)
    return {"match_phrase": {field: {"query": text, "slop": slop, "boost": boost}}}


def starting(field: str, letters: str) -> Clause:
    return {"prefix": {field: letters}}


def either(clauses: Sequence[Clause]) -> Clause:
    if len(clauses) == 1:
        return clauses[0]
    return {"bool": {"should": list(clauses)}} if clauses else {"match_none": {}}


def worth(score: float, clause: Clause) -> Clause:
    return {"constant_score": {"filter": clause, "boost": score}}
