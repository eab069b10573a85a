"""Finding a query's words in a text, in the forms that made the page match."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from otsing.analysis import forms, variants, words
from otsing.analysis.query import QueryAnalyzer
from otsing.model.settings import Settings
from otsing.search.curation import with_synonyms
from otsing.search.limits import BadQuery
from otsing.search.ranking.matching import pieces_of
from otsing.search.ranking.query import Criteria
from otsing.search.request import Match
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tree import Phrase, Prefix, Term, Word, wanted_terms

Span = tuple[int, int]
_Found = Sequence[tuple[int, int, str]]
_Run = list[set[str]]  # words in a row, each with what a page may write for it


class Mark(NamedTuple):
    start: int
    end: int
    term: int  # which of the query's terms it belongs to


class _Alternatives(NamedTuple):
    """What may stand in one place of a run."""

    words: Sequence[str] = ()  # any of these, as it is
    terms: Sequence[Sequence[str]] = ()  # or a word that has one term of each of these groups


class Pattern:
    """A query's terms, in every form that finds a page. `analyzer` is the one that found it."""

    def __init__(self, terms: Sequence[Term], analyzer: QueryAnalyzer) -> None:
        # A script without spaces has no word for a prefix to begin, so it is matched as a phrase.
        whole = dict.fromkeys(
            Phrase(term.text) if isinstance(term, Prefix) else term
            for term in terms
            if not isinstance(term, Prefix) or words.is_unspaced(term.text[-1])
        )
        prefixes = (term.text for term in terms if isinstance(term, Prefix))
        self.prefixes = sorted({words.fold(x) for x in prefixes if not words.is_unspaced(x[-1])})
        self.runs = [list(_runs(term, analyzer)) for term in whole]


class Marker:
    """A query's terms, as one page writes them."""

    def __init__(self, pattern: Pattern, page_forms: str) -> None:
        languages = forms.languages_in(page_forms)

        def written(choice: _Alternatives) -> set[str]:
            found = [forms.matching(terms, page_forms, languages) for terms in choice.terms]
            return (found[0].intersection(*found[1:]) if found else set()).union(choice.words)

        self._prefixes = pattern.prefixes
        self._runs = [[list(map(written, run)) for run in runs] for runs in pattern.runs]
        self._whole = {word for runs in self._runs for run in runs for each in run for word in each}
        self._terms_of: dict[str, list[int]] = {}  # of each word that is a run by itself
        self._longer: list[tuple[int, _Run]] = []
        for term, runs in enumerate(self._runs):
            self._longer += [(term, run) for run in runs if len(run) > 1]
            for word in {word for run in runs if len(run) == 1 for word in run[0]}:
                self._terms_of.setdefault(word, []).append(term)
        self.terms = len(self._runs) + len(self._prefixes)

    def hinted(self, text: str) -> int:
        """A quick guess, seldom too low, at how many of the terms a text has."""
        has = text.lower().__contains__
        whole = sum(
            any(all(any(map(has, choice)) for choice in run) for run in runs) for runs in self._runs
        )
        return whole + sum(map(has, self._prefixes))

    def marks(self, text: str, start: int = 0, end: int | None = None) -> list[Mark]:
        """Those in a text, or in a part of it that lies between words."""
        part = text[start:end]
        begun = _starting_with(self._prefixes, part)
        if not (found := words.find(part, self._whole.union(*begun) if begun else self._whole)):
            return []
        marks = [
            Mark(start + left, start + right, term)
            for left, right, word in found
            for term in self._terms_of.get(word, ())
        ]
        others = [
            Mark(start + left, start + right, term)
            for term, run in (*self._longer, *enumerate(([x] for x in begun), len(self._runs)))
            for left, right, _ in _occurrences(run, found, part)
        ]
        return sorted({*marks, *others} if others else marks)


def finder(query: str, settings: Settings, analyzer: QueryAnalyzer) -> Callable[[str], list[Mark]]:
    """Marks a query's words, and their synonyms, in any text. An unreadable query marks nothing."""
    try:
        criteria = Criteria.of(parse(query), Match.ALL, analyzer)
    except BadQuery:
        return lambda text: []
    expanded = with_synonyms(criteria, settings.search.synonyms)
    pattern = Pattern(wanted_terms(expanded.node), criteria.analyzer)
    return lambda text: Marker(pattern, forms.of_text(text, analyzer)).marks(text)


def find(query: str, text: str, analyzer: QueryAnalyzer) -> list[Span]:
    return spans(finder(query, Settings(), analyzer)(text))


def spans(marks: Iterable[Mark]) -> list[Span]:
    """The marked stretches, in order; those that overlap or touch become one."""
    joined: list[Span] = []
    for start, end, _ in marks:
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def _starting_with(prefixes: Sequence[str], text: str) -> list[set[str]]:
    """For each prefix, the text's words that start so, and perhaps some ends of other words."""
    if not prefixes:
        return []
    starts = "|".join(map(re.escape, prefixes))
    candidates = re.findall(rf"(?:{starts})\S{{0,100}}", text.lower())
    found = set(words.words(" ".join(candidates)))
    return [{word for word in found if word.startswith(prefix)} for prefix in prefixes]


def _runs(term: Word | Phrase, analyzer: QueryAnalyzer) -> Iterator[list[_Alternatives]]:
    """Each way in which `matching.term` finds a term."""

    def in_any_form(said: Iterable[str]) -> list[_Alternatives]:
        return [_Alternatives([word], [analyzer.own_terms(word)]) for word in said]

    said = [term.text] if variants.is_sign(term.text) else words.words(term.text)
    pieces: list[str] = []
    if isinstance(term, Phrase):
        yield [_Alternatives([word]) for word in said]
        if term.written:
            yield [_Alternatives(terms=[analyzer.joined_terms(said)])]
            if (pieces := pieces_of(term)) != said:
                yield in_any_form(variants.without_version_mark(pieces))
    elif len(said) == 1:
        yield [_Alternatives(said, [analyzer.terms(said[0])])]
        yield from map(in_any_form, analyzer.splits(said[0]))
        pieces = analyzer.pieces(said[0])
    else:
        yield in_any_form(said)
        if words.HAN_WORD.fullmatch(term.text):  # a page may have its words apart
            yield from (
                [_Alternatives([first]), _Alternatives([second])]
                for first, second in pairwise(said)
            )
    if len(pieces) > 2:
        yield [_Alternatives(terms=[analyzer.joined_terms(pair) for pair in pairwise(pieces)])]


def _occurrences(run: _Run, found: _Found, text: str) -> Iterator[tuple[int, int, str]]:
    if not any(each[2] in run[0] for each in found):
        return
    wanted = run[0].union(*run[1:])
    found = [each for each in found if each[2] in wanted]
    if len(run) == 1:
        yield from found
        return
    for at, first in enumerate(found):
        row = found[at : at + len(run)] if first[2] in run[0] else ()
        if len(row) == len(run) and all(
            after[2] in choice and not words.WORD.search(text, before[1], after[0])
            for (before, after), choice in zip(pairwise(row), run[1:], strict=True)
        ):
            yield from row
