"""Finding one request's matches: which reading of its query to search for, and what that finds."""

from contextlib import suppress
from dataclasses import replace

from otsing.index.index import PageIndex
from otsing.model.settings import Settings
from otsing.search import auto, curation, matches, pasted_code, spelling
from otsing.search.answer import Notice
from otsing.search.auto import Reading
from otsing.search.collapsing import Hit
from otsing.search.limits import BadQuery, Fault
from otsing.search.matches import Matches
from otsing.search.ranking.clauses import Clause
from otsing.search.ranking.query import Criteria, Synonym, conjuncts, matching_clause, ranked_query
from otsing.search.request import Match, Model, Request, Sort
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tree import Node


class Finder:
    """It may try several readings, and asks the index about each only once."""

    def __init__(self, index: PageIndex, request: Request, settings: Settings) -> None:
        self._index, self._request, self._settings = index, request, settings
        self._matches: dict[tuple[Criteria, Model, Sort], Matches] = {}
        self._corrections: dict[Node, spelling.Correction | None] = {}
        self._pinned: dict[Criteria, list[Hit]] = {}
        self.first_reading = self._first_reading()

    def _first_reading(self) -> Reading:
        request, analyzer = self._request, self._index.analyzer()
        if request.matching is Match.AUTO:
            code = pasted_code.literally(self._index, request.q)
            reading = auto.first_reading(code or request.q, analyzer, is_code=bool(code))
        else:
            reading = Reading(request.q, Criteria.of(parse(request.q), request.matching, analyzer))
        only_excludes = not any(wanted for _, wanted in tree.leaves(reading.criteria.node))
        if only_excludes and request.model is not Model.BOOLEAN:
            raise BadQuery(Fault.ONLY_EXCLUDES)
        return reading

    def reading(self) -> tuple[Reading, list[Notice]]:
        reading, notices, match = self.first_reading, [], self._request.matching
        finds_nothing = not self.find(reading.criteria).at_least
        if finds_nothing and not reading.code and (unquoted := _unquoted(reading.text)):
            criteria = Criteria.of(unquoted, match, self._index.analyzer())
            reading = replace(reading, criteria=criteria)
            notices.append(Notice.UNQUOTED)
        # The operator has vouched for a pinned query, so it is neither corrected nor widened.
        if match is not Match.AUTO or self.pinned(reading):
            return reading, notices
        criteria = reading.criteria
        # A question's other words hide a spelling mistake, so it is checked whatever it finds.
        if criteria.is_question or self.find(criteria).at_least < auto.FEW:
            # Filters play no part in the choice, so that adding one only ever narrows the list.
            reading = auto.best_reading(reading, self._find_unfiltered, self._correct_unfiltered)
        if not self.find(reading.criteria).at_least:
            reading = auto.best_reading(reading, self._find_by_relevance, self._correct)
        return reading, notices

    def find(self, criteria: Criteria) -> Matches:
        return self._find(self._narrowed(criteria), self._request.model, self._request.sort)

    def matching(self, criteria: Criteria) -> Clause:
        return matching_clause(self._with_synonyms(self._narrowed(criteria)))

    def pinned(self, reading: Reading) -> list[Hit]:
        criteria = self._narrowed(reading.criteria)
        if criteria not in self._pinned:
            addresses = curation.pinned_urls(criteria, self._settings.search.pins)
            self._pinned[criteria] = curation.pinned_hits(self._index, addresses, criteria.node)
        return self._pinned[criteria]

    def suggestion(self, reading: Reading, total: int) -> str | None:
        """A likelier spelling that was not searched for, if it finds at least as much."""
        criteria = reading.criteria
        # When only some words are needed, the others hide a mistake.
        suspect = total < auto.FEW or criteria.needed is not None
        if reading.corrected or not suspect or not (correction := self._correct(criteria.node)):
            return None
        better = self.matching(replace(criteria, node=correction.node))
        if matches.count(self._index, better, max(total, 1)) < max(total, 1):
            return None
        return correction.rewrite(reading.text)

    def _find_by_relevance(self, criteria: Criteria) -> Matches:
        """For choosing a reading, so that the model and the order never change what matches."""
        return self._find(self._narrowed(criteria), Model.WEB, Sort.RELEVANCE)

    def _find_unfiltered(self, criteria: Criteria) -> Matches:
        unfiltered = replace(criteria, node=_split_off_filters(criteria.node)[0])
        return self._find(unfiltered, Model.WEB, Sort.RELEVANCE)

    def _find(self, criteria: Criteria, model: Model, sort: Sort) -> Matches:
        if (key := (criteria, model, sort)) not in self._matches:
            query = ranked_query(self._with_synonyms(criteria), model, sort)
            self._matches[key] = Matches(self._index, query)
        return self._matches[key]

    def _correct(self, node: Node) -> spelling.Correction | None:
        if node not in self._corrections:
            correction = spelling.correct(self._index, node)
            # A word that has synonyms is spelt as the operator spells it, though no page may be.
            is_allowed = correction and self._synonyms(node) <= self._synonyms(correction.node)
            self._corrections[node] = correction if is_allowed else None
        return self._corrections[node]

    def _correct_unfiltered(self, node: Node) -> spelling.Correction | None:
        rest, only = _split_off_filters(node)
        correction = self._correct(rest)
        return correction and replace(correction, node=tree.all_of(correction.node, *only))

    def _synonyms(self, node: Node) -> set[Synonym]:
        criteria = Criteria.of(node, Match.ALL, self._index.analyzer())
        return set(self._with_synonyms(criteria).synonyms)

    def _with_synonyms(self, criteria: Criteria) -> Criteria:
        return curation.with_synonyms(criteria, self._settings.search.synonyms)

    def _narrowed(self, criteria: Criteria) -> Criteria:
        """With what the request asks for beside its query."""
        # Negated twice, a word is binding under every `match`, and is never corrected or dropped.
        parts = [
            tree.Not(tree.Not(part)) if tree.wanted_terms(part) else part
            for part in self._request.required
        ]
        if self._request.section:
            parts.append(curation.section_filter(self._request.section, self._settings))
        return replace(criteria, node=tree.all_of(criteria.node, *parts)) if parts else criteria


def _split_off_filters(node: Node) -> tuple[Node, list[Node]]:
    """A query without its filters, and those. A query of filters alone keeps them."""
    only = [
        part
        for part in conjuncts(node)
        if not any(isinstance(leaf, tree.Term) for leaf, _ in tree.leaves(part))
    ]
    rest = [part for part in conjuncts(node) if part not in only]
    return (tree.all_of(*rest), only) if rest else (node, [])


def _unquoted(query: str) -> Node | None:
    """The query without the quotes of phrases that have an operator in them, if it has any."""
    with suppress(BadQuery):
        unquoted = parse(query, unquote=True)
        if unquoted != parse(query) and tree.wanted_terms(unquoted):
            return unquoted
    return None
