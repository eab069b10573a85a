"""Telling pasted code, such as `IS NOT NULL` or `psql -c`, from the operators of a query.

The pages decide: an operator is text if a page has it in that very spelling, beside the same
words. Prose writes "not" in lower case and no minus before a word, so `roof NOT tin` and
`jaguar -car` still exclude.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from otsing.analysis.words import words
from otsing.index import fields, texts
from otsing.index.index import Json, PageIndex
from otsing.search.limits import BadQuery
from otsing.search.ranking.query import Criteria, ranked_query
from otsing.search.request import Match, Model
from otsing.search.syntax.parser import parse

_PAGES_READ = 5  # for each operator
_PAGES_RANKED = 50
_WORDS_SCORED = 8
_MAX_OPERATORS = 6  # of one query; any further ones stay operators
_NEIGHBOUR = r"(?!(?:AND|OR|NOT)\b)\w+(?![^\s(),;])"
# AND is left alone, since it means the same either way.
_PATTERN = re.compile(
    rf"""
      "[^"]*"  # a phrase, which is skipped
    | (?<![^\s(]) (?:(?P<left>{_NEIGHBOUR})\s+)?
      (?P<operator> OR(?:\s+NOT)? | NOT ) (?![^\s(]) (?:\s+(?P<right>{_NEIGHBOUR}))?
    | (?<!\S) (?P<option> -\w[\w-]* ) (?![\w:*-])
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class _Operator:
    span: tuple[int, int]  # in the query
    literal: str  # the query text that finds it as words
    in_page: re.Pattern[str]


def literally(index: PageIndex, query: str) -> str | None:
    """The query with the operators that are pasted code turned into text, if it has any."""
    operators = list(islice(_operators(query), _MAX_OPERATORS))
    searches = [(index.pages, _best_pages(index, x.literal.strip('"'), query)) for x in operators]
    code = [
        operator
        for operator, answer in zip(operators, index.msearch(searches), strict=True)
        if any(operator.in_page.search(_text(hit["_source"])) for hit in answer["hits"]["hits"])
    ]
    return _rewritten(query, code) if code else None


def _operators(query: str) -> Iterator[_Operator]:
    for found in _PATTERN.finditer(query):
        if option := found["option"]:
            pattern = rf"(?<![\w-]){re.escape(option)}(?![\w-])"
            yield _Operator(found.span(), option[1:], re.compile(pattern))
        elif sides := [side for side in ("left", "right") if found[side]]:
            # In `price NOT IN`, the capitals are the code, and price is the visitor's own name.
            sides = [side for side in sides if found[side].isupper()] or sides
            spans = [found.span(group) for group in ("operator", *sides)]
            start, end = min(spans)[0], max(spans)[1]
            said = query[start:end].split()
            pattern = r"\s+".join(word if word.isupper() else f"(?i:{word})" for word in said)
            yield _Operator((start, end), f'"{" ".join(said)}"', re.compile(rf"\b{pattern}\b"))


def _rewritten(query: str, code: list[_Operator]) -> str:
    for each in reversed(code):
        query = f"{query[: each.span[0]]}{each.literal} {query[each.span[1] :]}"
    return " ".join(query.split())


def _best_pages(index: PageIndex, phrase: str, query: str) -> Json:
    """The search for the pages that have a phrase, and best match the words of the query."""
    analyzer = index.analyzer()
    rest = " ".join(analyzer.content_words(words(query))[:_WORDS_SCORED])
    try:
        criteria = Criteria.of(parse(f'{rest} "{phrase}"'), Match.ANY, analyzer)
    except BadQuery:
        return {"query": {"match_none": {}}}
    stored = [fields.TITLE, *texts.FIELDS]
    body = {"size": _PAGES_READ, "track_total_hits": False, "_source": stored}
    return replace(ranked_query(criteria, Model.WEB), window=_PAGES_RANKED).body() | body


def _text(page: Json) -> str:
    return f"{page.get(fields.TITLE, '')}\n{texts.of(page).main}"
