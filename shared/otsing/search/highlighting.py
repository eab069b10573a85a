"""Finding a query's words in a text, in the forms that made the page match."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from otsing.analysis import forms, variants, words
from otsing.analysis.query import QueryAnalyzer
from otsing.model.settings import Settings
from otsing.search.criteria import Criteria
from otsing.search.curation import with_synonyms
from otsing.search.limits import BadQuery
from otsing.search.ranking.matching import pieces_of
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


class Marker:
    """A query's terms, as some pages write them."""

    def __init__(
        self, terms: Sequence[Term], analyzer: QueryAnalyzer, listings: Sequence[str]
    ) -> None:
        """`analyzer` found the pages, and `listings` has each one's `forms.listing`."""
        self._listings = [(each, forms.languages_in(each)) for each in listings]
        self._by_language: dict[str, str] = {}
        self.words: dict[str, list[int]] = {}  # each with the numbers of the terms that it is
        self.prefixes: list[tuple[int, str]] = []
        self.runs: list[tuple[int, list[_Alternatives]]] = []  # of several words
        # Those that are one word of letters, which a text has only in the ways above.
        self.plain_terms = {n for n, x in enumerate(terms) if x.text.isalpha() and x.text[1:]}
        self.count = len(terms)
        for number, term in enumerate(terms):
            self._add(number, term, analyzer)

    def marks(self, text: str) -> list[Mark]:
        terms_of, runs = self.words, self._written_runs
        if self.prefixes:
            terms_of, lowered = dict(terms_of), text.lower()
            for term, prefix in self.prefixes:
                for word in _starting_with(prefix, lowered):
                    terms_of[word] = [*terms_of.get(word, ()), term]
        found = words.find(text, set(terms_of).union(*(x for _, run in runs for x in run)))
        marks = [Mark(start, end, n) for start, end, word in found for n in terms_of.get(word, ())]
        longer = [Mark(*x[:2], term) for term, run in runs for x in _occurrences(run, found, text)]
        return sorted({*marks, *longer}) if longer else marks

    def _add(self, number: int, term: Term, analyzer: QueryAnalyzer) -> None:
        # A script without spaces has no word for a prefix to begin, so it is taken as a phrase.
        if isinstance(term, Prefix) and words.is_unspaced(term.text[-1]):
            term = Phrase(term.text)
        if isinstance(term, Prefix) or term.is_unfinished:
            self.prefixes.append((number, words.fold(term.text.split()[-1])))
        for run in () if isinstance(term, Prefix) else _runs(term, analyzer):
            if len(run) > 1:
                self.runs.append((number, run))
            else:
                for word in sorted(self._written(run[0])):
                    self.words.setdefault(word, []).append(number)

    @cached_property
    def _written_runs(self) -> list[tuple[int, _Run]]:
        return [(term, list(map(self._written, run))) for term, run in self.runs]

    def _written(self, choice: _Alternatives) -> set[str]:
        found = [set[str]().union(*map(self._matching, terms)) for terms in choice.terms]
        return (found[0].intersection(*found[1:]) if found else set()).union(choice.words)

    def _matching(self, term: str) -> set[str]:
        """What the term matches, on those of the pages that have terms in its language."""
        code = term.partition("@")[2]
        if code not in self._by_language:
            pages = (each for each, codes in self._listings if code in codes or not code)
            self._by_language[code] = ",".join(pages)
        listed = self._by_language[code]
        return forms.matching([term], listed, [code]) if listed or not code else set()


def finder(query: str, settings: Settings, analyzer: QueryAnalyzer) -> Callable[[str], list[Mark]]:
    """Marks a query's words, and their synonyms, in any text. An unreadable query marks nothing."""
    try:
        criteria = Criteria.of(parse(query), Match.ALL, analyzer)
    except BadQuery:
        return lambda text: []
    expanded = with_synonyms(criteria, settings.search.synonyms)
    terms = wanted_terms(expanded.node)
    return lambda text: Marker(terms, criteria.analyzer, [forms.of_text(text, analyzer)]).marks(
        text
    )


def spans(marks: Iterable[tuple[int, int, int]]) -> list[Span]:
    """The marked stretches, in order; those that overlap or touch become one."""
    joined: list[Span] = []
    for start, end, _ in marks:
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def _starting_with(prefix: str, lowered: str) -> set[str]:
    """The text's words that start so, and perhaps some ends of other words."""
    found, at = set(), lowered.find(prefix)
    while at >= 0:
        if word := words.WORD.match(lowered, at):
            found.add(words.fold(word[0]))
        at = lowered.find(prefix, at + 1)
    return found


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
