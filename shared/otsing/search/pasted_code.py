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
from otsing.index import display
from otsing.index.reader import Json
from otsing.index.view import IndexView
from otsing.search.criteria import Criteria
from otsing.search.hits import Hit, hits_in, reading
from otsing.search.limits import BadQuery
from otsing.search.ranking.placing import Placing
from otsing.search.ranking.query import ranked_query
from otsing.search.request import Match, Model
from otsing.search.steps import Steps, ask
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tokens import Text, tokens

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
class Operator:
    span: tuple[int, int]  # in the query
    literal: str  # the query text that finds it as words
    in_page: re.Pattern[str]


def operators(query: str) -> list[Operator]:
    """Those that may be pasted code."""
    return list(islice(_operators(query), _MAX_OPERATORS))


def confirmed(view: IndexView, query: str, doubtful: list[Operator]) -> Steps[list[Operator]]:
    """Those that are. Filters play no part, so that adding one only narrows the list."""
    answers = yield from ask(
        {each: (view.pages, _best_pages(view, each.literal.strip('"'), query)) for each in doubtful}
    )
    return [
        operator
        for operator, answer in answers.items()
        if any(operator.in_page.search(_text(hit)) for hit in hits_in(answer))
    ]


def _operators(query: str) -> Iterator[Operator]:
    for found in _PATTERN.finditer(query):
        if option := found["option"]:
            pattern = rf"(?<![\w-]){re.escape(option)}(?![\w-])"
            yield Operator(found.span(), option[1:], re.compile(pattern))
        elif sides := [side for side in ("left", "right") if found[side]]:
            # In `price NOT IN`, the capitals are the code, and price is the visitor's own name.
            sides = [side for side in sides if found[side].isupper()] or sides
            spans = [found.span(group) for group in ("operator", *sides)]
            start, end = min(spans)[0], max(spans)[1]
            said = query[start:end].split()
            pattern = r"\s+".join(word if word.isupper() else f"(?i:{word})" for word in said)
            yield Operator((start, end), f'"{" ".join(said)}"', re.compile(rf"\b{pattern}\b"))


def rewritten(query: str, code: list[Operator]) -> str:
    """The query with these operators as text."""
    for each in reversed(code):
        query = f"{query[: each.span[0]]}{each.literal} {query[each.span[1] :]}"
    return " ".join(query.split())


def _best_pages(view: IndexView, phrase: str, query: str) -> Json:
    """The search for the pages that have a phrase, and best match the words of the query."""
    analyzer = view.analyzer()
    try:
        said = words(" ".join(token.text for token in tokens(query) if isinstance(token, Text)))
        rest = " ".join(analyzer.content_words(said)[:_WORDS_SCORED])
        criteria = Criteria.of(parse(f'{rest} "{phrase}"'), Match.ANY, analyzer)
    except BadQuery:
        return {"query": {"match_none": {}}}
    ranked = replace(ranked_query(Placing(criteria, view.traits), Model.WEB), window=_PAGES_RANKED)
    return ranked.body() | reading(displays=True) | {"size": _PAGES_READ, "track_total_hits": False}


def _text(hit: Hit) -> str:
    shown = display.unpack(hit.display or "")
    return f"{shown.details.title}\n{shown.texts.main.decode()}"
