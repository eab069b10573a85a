"""The few kinds of OpenSearch query that everything is built from. None of them has a syntax."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from otsing.analysis.query import QueryAnalyzer
from otsing.analysis.words import HAN_WORD, is_unspaced
from otsing.analysis.words import words as words_of
from otsing.index import fields

Clause = dict[str, Any]

_SPLIT = 0.25  # the weight of a word that a page writes as several, so that it ranks below the word
_MAX_PAIR_CLAUSES = 5  # for one word of a script without spaces
# The fields that have the words of a field of terms in their order.
WORD_FIELDS = {
    fields.TERMS: (fields.TITLE_WORDS, fields.TEXT_WORDS, fields.ANCHOR_WORDS, fields.LABEL_WORDS),
    fields.TITLE_TERMS: (fields.TITLE_WORDS,),
    fields.TEXT_TERMS: (fields.TEXT_WORDS,),
    fields.HEADING_TERMS: (fields.HEADING_WORDS,),
    fields.ANCHOR_TERMS: (fields.ANCHOR_WORDS,),
}


def any_term(field: str, alternatives: Iterable[str], boost: float = 1) -> Clause:
    """Any of some terms, scored as if they were one word."""
    return {"match": {field: {"query": ",".join(alternatives), "boost": boost}}}


def any_form(field: str, word: str, analyzer: QueryAnalyzer, boost: float = 1) -> Clause:
    """One of `query_words`, in any form and however a page joins or splits it."""
    if is_unspaced(word) and len(characters := words_of(word)) > 1:
        return _unspaced(field, characters, analyzer, boost)
    whole = any_term(field, analyzer.terms(word), boost)
    splits = analyzer.splits(word) if field in WORD_FIELDS else []
    return best_of([whole, *(in_a_row(field, each, analyzer, _SPLIT * boost) for each in splits)])


def in_a_row(field: str, words: Sequence[str], analyzer: QueryAnalyzer, boost: float = 1) -> Clause:
    """Neighbouring words, in the places that a field of terms is for. In main text, any form."""
    places = WORD_FIELDS[field][:2]
    ways = [as_typed(each, words, boost) for each in places]
    if fields.TEXT_WORDS in places:
        ways.append(near(fields.TEXT_TERMS, words, 0, analyzer, boost))
    return best_of(ways)


def _unspaced(field: str, characters: list[str], analyzer: QueryAnalyzer, boost: float) -> Clause:
    """A word of a script without spaces, by the pairs of characters that the index has.

    Each character must stand beside one of its neighbours in the word. So a run of Han is found
    even if it is really several words, which the page has apart.
    """
    places = WORD_FIELDS.get(field, ())
    if not (places and analyzer.is_short):
        return best_of([as_typed(each, characters, boost) for each in places])
    pairs = [a + b for a, b in pairwise(characters)]
    needed = [pairs[:1], *pairwise(pairs[1:-1]), pairs[-1:]][: len(pairs)]
    needed = needed[: _MAX_PAIR_CLAUSES - 1] + needed[_MAX_PAIR_CLAUSES - 1 :][-1:]
    query: Clause = {"must": [any_term(field, each, boost / len(needed)) for each in needed]}
    is_covered = HAN_WORD.fullmatch("".join(characters)) and len(pairs) <= _MAX_PAIR_CLAUSES + 1
    if len(pairs) > 1 and not is_covered:  # an alphabet has few pairs, and a page has most of them
        query["filter"] = either([as_typed(each, characters) for each in places])
    return {"bool": query}


def as_typed(field: str, words: Sequence[str], boost: float = 1) -> Clause:
    # A sign alone stays whole, so that "net" does not pass for .net as typed. An address has none.
    if len(words) != 1 or is_unspaced(words[0]) or field == fields.URL_WORDS:
        words = _indexed(words)
    if len(words) == 1:
        return {"term": {field: {"value": words[0], "boost": boost}}}
    return {"match_phrase": {field: {"query": " ".join(words), "boost": boost}}}


def near(
    field: str, words: Sequence[str], slop: int, analyzer: QueryAnalyzer, boost: float = 1
) -> Clause:
    """Words in any of their forms, at most `slop` moves away from being a phrase."""
    text = " ".join(",".join(analyzer.own_terms(word)) for word in _indexed(words))
    return {"match_phrase": {field: {"query": text, "slop": slop, "boost": boost}}}


def _indexed(words: Sequence[str]) -> list[str]:
    """Some of `query_words` as the fields with positions have them: .net as net, 学校 as 学 校."""
    return [each for word in words for each in words_of(word) or [word]]


def starting(field: str, letters: str) -> Clause:
    return {"prefix": {field: letters}}


def either(clauses: Sequence[Clause]) -> Clause:
    """Any of some clauses, scored by their sum."""
    if len(clauses) == 1:
        return clauses[0]
    return {"bool": {"should": list(clauses)}} if clauses else {"match_none": {}}


def best_of(clauses: Sequence[Clause]) -> Clause:
    """Any of some clauses, scored by the best."""
    return {"dis_max": {"queries": list(clauses)}} if len(clauses) > 1 else either(clauses)


def worth(score: float, clause: Clause) -> Clause:
    return {"constant_score": {"filter": clause, "boost": score}}
