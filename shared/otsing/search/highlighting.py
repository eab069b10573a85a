"""Finding a query's words in a text, in the forms that made the page match."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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

_HINT = 2  # letters that the forms of a word share, and that a text must have to hold one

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
        self.count = len(terms)
        self.singles: list[tuple[int, _Alternatives]] = []  # each with its term's number
        self.longer: list[tuple[int, list[_Alternatives]]] = []
        self.prefixes: list[tuple[int, str]] = []
        for number, term in enumerate(terms):
            # A script without spaces has no word for a prefix to begin, so it is taken as a phrase.
            if isinstance(term, Prefix) and words.is_unspaced(term.text[-1]):
                term = Phrase(term.text)
            if isinstance(term, Prefix) or term.is_unfinished:
                self.prefixes.append((number, words.fold(term.text.split()[-1])))
            for run in () if isinstance(term, Prefix) else _runs(term, analyzer):
                if len(run) == 1:
                    self.singles.append((number, run[0]))
                else:
                    self.longer.append((number, run))
        # Those that are one word of letters, which a text has only as one of its spellings.
        self.plain_terms = {n for n, term in enumerate(terms) if term.text.isalpha()}


class Marker:
    """A query's terms, as one page writes them."""

    def __init__(self, pattern: Pattern, page_forms: str) -> None:
        self._pattern, self._forms = pattern, page_forms
        self._languages = forms.languages_in(page_forms)
        self._terms_of: dict[str, list[int]] = {}  # of each word that is a run by itself
        self.plain_terms = pattern.plain_terms
        # Of each term. A beginning ends with `*`, and the words of a run are as they were typed.
        self.spellings: list[list[str]] = [[] for _ in range(pattern.count)]
        for term, choice in pattern.singles:
            for word in self._written(choice):
                self._terms_of.setdefault(word, []).append(term)
                self.spellings[term].append(word)
        for term, run in pattern.longer:
            self.spellings[term].append(" ".join(choice.words[0] for choice in run))
        for term, prefix in pattern.prefixes:
            self.spellings[term].append(f"{prefix}*")

    def marks(self, text: str) -> list[Mark]:
        terms_of, runs, lowered = self._terms_of, [], text.lower()
        for term, run in self._pattern.longer:
            if not lowered.isascii() or all(x.words[0][:_HINT] in lowered for x in run):
                runs.append((term, list(map(self._written, run))))
        if self._pattern.prefixes:
            terms_of = dict(terms_of)
            for term, prefix in self._pattern.prefixes:
                for word in _starting_with(prefix, lowered):
                    terms_of[word] = [*terms_of.get(word, ()), term]
        wanted = set(terms_of).union(*(x for _, run in runs for x in run)) if runs else terms_of
        found = words.find(text, wanted)
        marks = [Mark(start, end, n) for start, end, word in found for n in terms_of.get(word, ())]
        in_runs = [Mark(*x[:2], term) for term, run in runs for x in _occurrences(run, found, text)]
        return sorted({*marks, *in_runs}) if in_runs else marks

    def _written(self, choice: _Alternatives) -> set[str]:
        found = [forms.matching(terms, self._forms, self._languages) for terms in choice.terms]
        return (found[0].intersection(*found[1:]) if found else set()).union(choice.words)


def finder(query: str, settings: Settings, analyzer: QueryAnalyzer) -> Callable[[str], list[Mark]]:
    """Marks a query's words, and their synonyms, in any text. An unreadable query marks nothing."""
    try:
        criteria = Criteria.of(parse(query), Match.ALL, analyzer)
    except BadQuery:
        return lambda text: []
    expanded = with_synonyms(criteria, settings.search.synonyms)
    pattern = Pattern(wanted_terms(expanded.node), criteria.analyzer)
    return lambda text: Marker(pattern, forms.of_text(text, analyzer)).marks(text)


def spans(marks: Iterable[Mark]) -> list[Span]:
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
