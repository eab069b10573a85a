"""What the operator's settings add to a search: synonyms, pinned pages and sections."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from otsing.analysis.query import QueryAnalyzer, query_words
from otsing.index.index import PageIndex
from otsing.model.settings import Pin, Settings
from otsing.search import matches
from otsing.search.collapsing import Hit
from otsing.search.limits import MAX_SYNONYM_WORDS, BadQuery, Fault
from otsing.search.ranking.matching import matching
from otsing.search.ranking.query import Criteria, Synonym, conjuncts
from otsing.search.syntax import filters, tree
from otsing.search.syntax.tree import Node, Where, Word

SynonymGroups = Sequence[Sequence[str]]


def section_filter(name: str, settings: Settings) -> Node:
    for known, places in settings.sections.items():
        if known.casefold() == name.casefold():
            return tree.any_of(*map(filters.READERS["site"], places))
    known = ", ".join(settings.sections) or "none are set up"
    raise BadQuery(Fault.BAD_PARAMETER, f"The parameter section should name a section ({known}).")


def with_synonyms(criteria: Criteria, groups: SynonymGroups) -> Criteria:
    """The criteria with each wanted plain word as a choice between it and its synonyms.

    A synonym of several typed words becomes an alternative to each of them. `(virtual OR vpn)
    (network OR vpn)` then means the right thing whether all words are needed or only some.
    """
    if not groups:
        return criteria
    alternatives: dict[Node, list[Word]] = {}
    synonyms: dict[Word, Synonym] = {}
    room = MAX_SYNONYM_WORDS
    for typed, text in _synonyms_of(criteria.terms, groups, criteria.analyzer):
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


def pinned_urls(criteria: Criteria, pins: Sequence[Pin]) -> list[str]:
    """The URLs that are pinned to the query's words, or to a question's content words."""
    if not pins:
        return []
    readings = [
        [word for term in each for word in query_words(term.text)]
        for each in (criteria.terms, tree.wanted_terms(criteria.node))
    ]
    found = (
        pin.url
        for pin in pins
        for query in pin.queries
        if any(_same_words(query_words(query), reading, criteria.analyzer) for reading in readings)
    )
    return list(dict.fromkeys(found))


def pinned_hits(index: PageIndex, pinned: Sequence[str], node: Node) -> list[Hit]:
    """Those of the pinned URLs that are indexed and pass the query's filters and exclusions."""
    if not pinned:
        return []
    narrowing = [
        matching(part, index.analyzer()) for part in conjuncts(node) if not tree.wanted_terms(part)
    ]
    hits = matches.among(index, pinned, {"bool": {"filter": narrowing}})
    return [replace(hit, score=0, pinned=len(pinned) - pinned.index(hit.url)) for hit in hits]


def with_pins(hits: Sequence[Hit], pinned: Sequence[Hit]) -> list[Hit]:
    """The hits and the pinned pages, each once. A pinned page that is a hit keeps its score."""
    by_url = {hit.url: hit for hit in hits}
    for pin in pinned:
        by_url[pin.url] = replace(by_url.get(pin.url, pin), pinned=pin.pinned)
    return list(by_url.values())


def _synonyms_of(
    typed: Sequence[tree.Term], groups: SynonymGroups, analyzer: QueryAnalyzer
) -> Iterator[tuple[Sequence[tree.Term], str]]:
    """Each run of plain words that a group has, with each other member of that group."""
    said = [query_words(term.text) for term in typed]
    for group in groups:
        members = [query_words(member) for member in group]
        for member in members:
            for start in range(len(typed)):
                end, run = start, list[str]()
                while end < len(typed) and len(run) < len(member) and _is_plain(typed[end]):
                    run += said[end]
                    end += 1
                if _same_words(run, member, analyzer):
                    others = (other for other in members if other != member)
                    yield from ((typed[start:end], " ".join(other)) for other in others)


def _is_plain(term: tree.Term) -> bool:
    return isinstance(term, Word) and term.where is Where.ANYWHERE


def _same_words(some: Sequence[str], others: Sequence[str], analyzer: QueryAnalyzer) -> bool:
    """Whether two runs of folded words differ at most in their inflection."""
    return len(some) == len(others) and all(map(analyzer.same_word, some, others))
