"""What the operator's settings add to a search: synonyms, pinned pages and sections."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from otsing.analysis.morphology import Morphology
from otsing.analysis.query import QueryAnalyzer, query_words
from otsing.index import display
from otsing.index.display import Details, Display, Offsets, Texts
from otsing.index.summary import Summary
from otsing.index.view import IndexView
from otsing.model import urls
from otsing.model.gate import twins
from otsing.model.settings import Pin, Settings
from otsing.search.criteria import Criteria, Synonym, narrowing_parts
from otsing.search.hits import Hit, Tier, at, hits_in, reading
from otsing.search.limits import MAX_SYNONYM_WORDS, BadQuery, Fault
from otsing.search.ranking.matching import has_address, matching
from otsing.search.steps import Steps, ask
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tree import Node, Phrase, Term, Where, Word, conjuncts

Groups = tuple[tuple[str, ...], ...]

MATCHES = "matches"  # a probe of a pinned hit: it matches the query as well
_PASSES = "passes"  # and its filters and exclusions
_MAX_PINNED = 20
_ADDRESS = re.compile(r"(https?://)?[^\s/.:]+([.:][^\s/.:]+)*/\S*|https?://\S+", re.IGNORECASE)


def section_named(name: str, settings: Settings) -> str | None:
    return next((known for known in settings.sections if known.casefold() == name.casefold()), None)


def section_filter(name: str, settings: Settings) -> Node:
    if not (known := section_named(name, settings)):
        raise BadQuery(Fault.BAD_PARAMETER, "The parameter section should name a section.")
    return tree.any_of(*map(filters.READERS["site"], settings.sections[known]))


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


def pinned_hits(
    view: IndexView, typed: str, criteria: Criteria, settings: Settings
) -> Steps[list[Hit]]:
    """The pages that are pinned to the query, and the one whose address it is.

    They must pass its filters and exclusions. A pin with a title of its own needs no page.
    """
    pins = {pin.url: pin for pin in reversed(_pins(criteria, settings.search.pins)[:_MAX_PINNED])}
    if not (wanted := [*pins, *_addresses(typed.strip())]):
        return []
    narrowing = narrowing_parts(criteria.node)
    passing = [matching(part, criteria.analyzer) for part in narrowing] or [{"match_all": {}}]
    probes = [
        {"bool": {"filter": passing, "_name": _PASSES}},
        {"bool": {"filter": criteria.clause, "_name": MATCHES}},
    ]
    query = {"bool": {"filter": at(wanted), "should": probes}}
    body = {"query": query, "size": len(wanted)} | reading(displays=True)
    answers = yield from ask({True: (view.pages, body), False: (view.catalogue, body)})
    found = {x.url: x for kind in (False, True) for x in hits_in(answers[kind], fetched=kind)}
    hits = []
    for place, (url, pin) in enumerate(pins.items()):  # the last first
        if url not in found and pin.title and all(has_address(x, url) for x in narrowing):
            found[url] = _standing_in(pin)
        if url in found and view.admits(url):
            hits.append(replace(found[url], tier=Tier.PINNED + place / len(pins), pin=pin))
    named = [replace(found[x], tier=Tier.ADDRESSED) for x in wanted if x in found and x not in pins]
    return [replace(hit, score=0) for hit in hits + named[:1] if _PASSES in hit.probes]


def _pins(criteria: Criteria, pins: Sequence[Pin]) -> list[Pin]:
    """Those for the query's words, or for a question's content words, in the settings' order."""
    if not pins:
        return []
    phrases = _phrase_index(tuple(pin.queries for pin in pins), criteria.analyzer.readers)
    content = [word for x in tree.wanted_terms(criteria.node) for word in query_words(x.text)]
    whole = {number for said in (criteria.words, content) for number, _ in phrases.find(said)}
    within = {number for number in phrases.within(criteria.words) if pins[number].contains}
    return [pins[number] for number in sorted(whole | within)]


def _addresses(typed: str) -> list[str]:
    """The URLs that a query may be, the likeliest first."""
    found = _ADDRESS.fullmatch(typed) if "/" in typed else None
    if not found or not (url := urls.normalise(typed if "://" in typed else f"http://{typed}")):
        return []
    other = url.removesuffix("/") if url.endswith("/") else f"{url}/"
    return list(dict.fromkeys([url, *twins(url), *twins(other)]))


def _standing_in(pin: Pin) -> Hit:
    key = int(urls.page_id(pin.url)[:12], 16)
    summary = Summary(pin.url, urls.site(urls.host(pin.url)), group=key, series=key)
    shown = display.pack(Display(Details(filetype=""), Offsets(), Texts()))
    return Hit(pin.url, 0, summary, fetched=False, display=shown, probes=[_PASSES])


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
        begun = {each for term in self._first_terms(said) for each in self._begun_by(term)}
        return sorted(
            (number, phrase)
            for number, phrase in begun
            if len(words := query_words(phrase)) == len(said)
            and all(map(self._analyzer.same_word, words, said))
        )

    def within(self, said: Sequence[str]) -> set[int]:
        """The groups that have a phrase whose words are all among these, in any form and order."""
        begun = {x for word in said for t in self._first_terms([word]) for x in self._begun_by(t)}
        same = self._analyzer.same_word
        return {
            number
            for number, phrase in begun
            if all(any(same(word, other) for other in said) for word in query_words(phrase))
        }

    def _begun_by(self, term: str) -> Sequence[tuple[int, str]]:
        return self._by_first_term.get(term, ())

    def _first_terms(self, said: Sequence[str]) -> Sequence[str]:
        return self._analyzer.own_terms(said[0]) if said else ()


@lru_cache(maxsize=8)
def _phrase_index(groups: Groups, readers: tuple[Morphology, ...]) -> _PhraseIndex:
    return _PhraseIndex(groups, QueryAnalyzer(readers))
