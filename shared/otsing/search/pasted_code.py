"""Telling pasted code, such as `IS NOT NULL` or `psql -c`, from the operators of a query.

The pages decide: an operator is text if a page has it in that very spelling, beside the same
words. Prose writes "not" in lower case and no minus before a word, so `roof NOT tin` and
`jaguar -car` still exclude.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from otsing.index import fields, texts
from otsing.index.index import PageIndex
from otsing.search.limits import BadQuery
from otsing.search.ranking.query import Criteria, ranked_query
from otsing.search.request import Match, Model
from otsing.search.syntax.parser import parse

_PAGES_READ = 5
_OPERATORS = ("AND", "OR", "NOT")
_OPERATOR = "|".join(_OPERATORS)
_NEIGHBOUR = rf"(?!(?:{_OPERATOR})\b)\w+(?![\w:*])"
_PATTERN = re.compile(
    rf"""
      "[^"]*"  # a phrase, which is passed over
    | (?<!\S) (?P<clause> (?:{_NEIGHBOUR}\s+)? (?:(?:{_OPERATOR})\b\s*(?:{_NEIGHBOUR})?\s*?)+ )
    | (?<!\S) (?P<option> -\w[\w-]* ) (?![\w:*-])
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class _Operator:
    span: tuple[int, int]
    literal: str  # the query text that finds it as words
    in_page: re.Pattern[str]


def literally(index: PageIndex, query: str) -> str | None:
    """The query with the operators that are pasted code turned into text, if it has any."""
    if not (operators := list(_operators(query))):
        return None
    pages = _best_texts(index, _rewritten(query, operators))
    code = [each for each in operators if any(map(each.in_page.search, pages))]
    return _rewritten(query, code) if code else None


def _operators(query: str) -> Iterator[_Operator]:
    for found in _PATTERN.finditer(query):
        if option := found["option"]:
            pattern = rf"(?<![\w-]){re.escape(option)}(?![\w-])"
            yield _Operator(found.span(), option[1:], re.compile(pattern))
        elif found["clause"] and len(said := found["clause"].split()) > 1:
            pattern = r"\s+".join(word if word in _OPERATORS else f"(?i:{word})" for word in said)
            literal = f'"{" ".join(said)}" '
            yield _Operator(found.span(), literal, re.compile(rf"\b{pattern}\b"))


def _rewritten(query: str, code: list[_Operator]) -> str:
    for each in reversed(code):
        query = query[: each.span[0]] + each.literal + query[each.span[1] :]
    return " ".join(query.split())


def _best_texts(index: PageIndex, query: str) -> list[str]:
    try:
        criteria = Criteria.of(parse(query), Match.ANY, index.analyzer())
    except BadQuery:
        return []
    body = {
        "size": _PAGES_READ,
        "track_total_hits": False,
        "_source": [fields.TITLE, *texts.FIELDS],
    }
    answer = index.search(ranked_query(criteria, Model.WEB).body() | body)
    pages = (hit["_source"] for hit in answer["hits"]["hits"])
    return [f"{page.get(fields.TITLE, '')}\n{texts.of(page).main}" for page in pages]
