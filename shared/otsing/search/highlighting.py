"""Finding a query's words in a text, in the forms that made the page match."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from otsing.analysis import forms, words
from otsing.search.limits import BadQuery
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tree import Prefix, Term, Word, wanted_terms

Span = tuple[int, int]
_Found = Sequence[tuple[int, int, str]]


class Mark(NamedTuple):
    start: int
    end: int
    term: int  # which of the query's terms it belongs to


class Marker:
    """A query's terms, as one page writes them."""

    def __init__(self, terms: Sequence[Term], page_forms: str) -> None:
        self._prefixes = list({words.fold(term.text) for term in terms if isinstance(term, Prefix)})
        whole = dict.fromkeys(term for term in terms if not isinstance(term, Prefix))
        self._runs = [_run(term, page_forms) for term in whole]
        self._whole = {word for run in self._runs for choice in run for word in choice}
        self.terms = len(self._runs) + len(self._prefixes)

    def hinted(self, text: str) -> int:
        """A quick guess, seldom too low, at how many of the terms a text has."""
        has = text.lower().__contains__
        runs = sum(all(any(map(has, choice)) for choice in run) for run in self._runs)
        return runs + sum(map(has, self._prefixes))

    def marks(self, text: str, start: int = 0, end: int | None = None) -> list[Mark]:
        """Those in a text, or in a part of it that lies between words."""
        part = text[start:end]
        begun = [set(starting_with(prefix, part)) for prefix in self._prefixes]
        if not (found := words.find(part, self._whole.union(*begun))):
            return []
        return sorted(
            Mark(start + left, start + right, term)
            for term, run in enumerate(self._runs + [[each] for each in begun])
            for left, right, _ in _occurrences(run, found, part)
        )


def find(query: str, text: str) -> list[Span]:
    """Where the query's words are in any text. A query that cannot be read marks nothing."""
    try:
        terms = wanted_terms(parse(query))
    except BadQuery:
        return []
    return spans(Marker(terms, forms.of_text(text)).marks(text))


def spans(marks: Iterable[Mark]) -> list[Span]:
    """The marked stretches, in order; those that overlap or touch become one."""
    joined: list[Span] = []
    for start, end, _ in marks:
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def starting_with(prefix: str, text: str) -> list[str]:
    """Each of the text's words that starts so, as often as it occurs."""
    candidates = re.findall(rf"(?<![^\W_]){re.escape(prefix)}\S{{0,100}}", text.lower())
    return [word for word in words.words(" ".join(candidates)) if word.startswith(prefix)]


def _run(term: Term, page_forms: str) -> list[set[str]]:
    """For each word of a term, the words that may stand for it."""
    typed = words.words(term.text)
    if isinstance(term, Word) and len(typed) == 1:
        return [forms.matching(typed[0], page_forms)]
    return [{word} for word in typed]


def _occurrences(run: list[set[str]], found: _Found, text: str) -> Iterator[tuple[int, int, str]]:
    for at, first in enumerate(found):
        if first[2] not in run[0]:
            continue
        if len(run) == 1:
            yield first
        elif len(row := found[at : at + len(run)]) == len(run) and all(
            after[2] in choice and not words.WORD.search(text, before[1], after[0])
            for (before, after), choice in zip(pairwise(row), run[1:], strict=True)
        ):
            yield from row
