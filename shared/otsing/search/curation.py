"""What the operator's settings add to a search: synonyms, pinned pages and sections."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from otsing.analysis.morphology import Morphology
from otsing.analysis.query import QueryAnalyzer, query_words
from otsing.index.index import PageIndex
from otsing.model.settings import Pin, Settings
from otsing.search import matches
from otsing.search.collapsing import Hit
from otsing.search.limits import MAX_SYNONYM_WORDS, BadQuery, Fault
from otsing.search.ranking.matching import matching
from otsing.search.ranking.query import Criteria, Synonym, conjuncts
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tree import Node, Phrase, Term, Where, Word

Groups = tuple[tuple[str, ...], ...]


def section_filter(name: str, settings: Settings) -> Node:
    for known, places in settings.sections.items():
        if known.casefold() == name.casefold():
            return tree.any_of(*map(filters.READERS["site"], places))
    known = ", ".join(settings.sections) or "none are set up"
    raise BadQuery(Fault.BAD_PARAMETER, f"The parameter section should name a section ({known}).")


def with_synonyms(criteria: Criteria, groups: Groups) -> Criteria:
    """The criteria with each wanted plain word as a choice between it and its synonyms.

    A synonym of several typed words becomes an alternative to each of them. `(virtual OR vpn)
    (network OR vpn)` then means the right thing whether all words are needed or only some.
    """
    if not groups:
        return criteria
    alternatives: dict[Node, list[Word]] = {}
    synonyms: dict[Word, Synonym] = {}
    room = MAX_SYNONYM_WORDS
    for typed, text in _synonyms_of(criteria, groups):
        word = Word(text)
        if (cost := len(text.split()) * len(typed)) <= room:
            room -= cost
            synonyms[word] = Synonym(word, len(typed))
            for each in typed:
                alternatives.setdefault(each, []).append(word)

    def expanded(node: Node) -> Node:
        if isinstance(node, tree.And | tree.Or):
            return type(node)(tuple(map(expanded, node.parts)))
        return tree.any_of(node, *alternatives[node]) if node in alternatives else node

    return replace(criteria, node=expanded(criteria.node), synonyms=tuple(synonyms.values()))


def takes_synonyms(query: str) -> bool:
    """Whether a query is plain words alone, so that a synonym of the whole of it would act."""
    try:
        parts = conjuncts(parse(query))
    except BadQuery:
        return False
    return all(isinstance(part, Term) and _is_plain(part) for part in parts)


def pinned_urls(criteria: Criteria, pins: Sequence[Pin]) -> list[str]:
    """The URLs that are pinned to the query's words, or to a question's content words."""
    if not pins:
        return []
    phrases = _phrase_index(tuple(pin.queries for pin in pins), criteria.analyzer.readers)
    found = (
        pins[number].url
        for terms in (criteria.terms, tree.wanted_terms(criteria.node))
        for number, _ in phrases.find([word for term in terms for word in query_words(term.text)])
    )
    return list(dict.fromkeys(found))


def pinned_hits(index: PageIndex, pinned: Sequence[str], node: Node) -> list[Hit]:
    """Those of the pinned URLs that are indexed and pass the query's filters and exclusions."""
    if not pinned:
        return []
    narrowing = [
        matching(part, index.analyzer())
        for part in conjuncts(node)
        if isinstance(part, tree.Not) or not tree.wanted_terms(part)
    ]
    hits = matches.among(index, pinned, {"bool": {"filter": narrowing}})
    return [replace(hit, score=0, pinned=len(pinned) - pinned.index(hit.url)) for hit in hits]


def with_pins(hits: Sequence[Hit], pinned: Sequence[Hit]) -> list[Hit]:
    """The hits and the pinned pages, each once. A pinned page that is a hit keeps its score."""
    by_url = {hit.url: hit for hit in hits}
    for pin in pinned:
        by_url[pin.url] = replace(by_url.get(pin.url, pin), pinned=pin.pinned)
    return list(by_url.values())


def _synonyms_of(criteria: Criteria, groups: Groups) -> Iterator[tuple[Sequence[Term], str]]:
    """Each run of plain words that a group has, with each other member of that group."""
    typed, phrases = criteria.terms, _phrase_index(groups, criteria.analyzer.readers)
    for start in range(len(typed)):
        said: list[str] = []
        for end, term in enumerate(takewhile(_is_plain, typed[start:]), start + 1):
            said += query_words(term.text)
            if len(said) > phrases.longest:
                break
            for number, member in phrases.find(said):
                for other in groups[number]:
                    if other != member:
                        yield typed[start:end], " ".join(query_words(other))


def _is_plain(term: Term) -> bool:
    """Whether it is a word, or words that punctuation joins, and not a phrase in quotes."""
    is_unquoted = isinstance(term, Word) or (isinstance(term, Phrase) and bool(term.written))
    return is_unquoted and term.where is Where.ANYWHERE


class _PhraseIndex:
    """Groups of phrases, found by their words in any form. The settings may have thousands."""

    def __init__(self, groups: Groups, analyzer: QueryAnalyzer) -> None:
        self.longest = 0  # words
        self._analyzer = analyzer
        self._by_first_term: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for number, group in enumerate(groups):
            for phrase in group:
                said = query_words(phrase)
                self.longest = max(self.longest, len(said))
                for term in self._first_terms(said):
                    self._by_first_term[term].append((number, phrase))

    def find(self, said: Sequence[str]) -> list[tuple[int, str]]:
        """The phrases that are these words in any form, each with its group's number."""
        begun = {
            each for term in self._first_terms(said) for each in self._by_first_term.get(term, ())
        }
        return sorted(
            (number, phrase)
            for number, phrase in begun
            if len(words := query_words(phrase)) == len(said)
            and all(map(self._analyzer.same_word, words, said))
        )

    def _first_terms(self, said: Sequence[str]) -> Sequence[str]:
        return self._analyzer.own_terms(said[0]) if said else ()


@lru_cache(maxsize=8)
def _phrase_index(groups: Groups, readers: tuple[Morphology, ...]) -> _PhraseIndex:
    return _PhraseIndex(groups, QueryAnalyzer(readers))
