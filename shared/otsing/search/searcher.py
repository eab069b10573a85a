"""One search, from the request to the answer."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from otsing.analysis.query import query_words
from otsing.index.index import PageIndex
from otsing.model.settings import Settings
from otsing.search import auto, curation, facets, listing, matches, pasted_code, results, spelling
from otsing.search.answer import Answer, Facets, Notice, Result
from otsing.search.auto import Reading
from otsing.search.collapsing import Hit, in_order
from otsing.search.limits import BadQuery, Fault
from otsing.search.listing import ListOptions, ResultList
from otsing.search.matches import Matches
from otsing.search.ranking import boosts
from otsing.search.ranking.clauses import Clause, either
from otsing.search.ranking.explain import reasons
from otsing.search.ranking.query import (
    RESCORED,
    Criteria,
    RankedQuery,
    conjuncts,
    matching_clause,
    plain_parts,
    ranked_query,
)
from otsing.search.ranking.scoring import Reranker
from otsing.search.request import Match, Model, Request, Sort
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed, spelt_out
from otsing.search.syntax.tree import Node, Site, Word

_DAY = 86_400  # seconds


def search(
    index: PageIndex,
    request: Request,
    settings: Settings,
    reranker: Reranker | None = None,
    *,
    audiences: frozenset[str] = frozenset(),
) -> Answer:
    """`audiences` are the private ones that the visitor is in."""
    index = index.visible_to(audiences)
    started, run = time.perf_counter(), _SearchRun(index, request, settings)
    reading, notices = run.reading()
    query, found = run.query(reading.criteria), run.find(reading.criteria)
    if request.matching is not Match.AUTO:
        found = matches.counted(index, query, found)
    pinned, unmatched_pins = run.pins(reading)
    listed = run.result_list(reading, pinned, reranker)

    pages, first = math.ceil(len(listed.hits) / request.size), (request.page - 1) * request.size
    shown = run.results(reading, listed.hits[first : first + request.size])
    rewrites = auto.rewrites(reading, [each.missing for each in shown if not each.pinned])
    if not found.total_is_exact:
        notices.append(Notice.LOWER_BOUND)
    if listed.cut_short and request.page >= pages:
        notices.append(Notice.TOO_DEEP)
    return Answer(
        query=request.q,
        parsed=spelt_out(reading.criteria.node),
        total=found.total + len(unmatched_pins),
        total_is_exact=found.total_is_exact,
        duplicates=listed.duplicates,
        limited=listed.limited,
        page=request.page,
        pages=pages,
        notices=[*(each.notice for each in rewrites), *notices],
        suggestion=None if pinned else run.suggestion(reading, found.total),
        rewrites=rewrites,
        facets=run.facets(reading, pinned, found.total_is_exact) if request.facets else None,
        results=shown,
        found_as_typed=bool(pinned or run.find(run.first_reading().criteria).total),
        took_ms=round((time.perf_counter() - started) * 1000),
    )


def finds_anything(
    index: PageIndex,
    requests: Sequence[Request],
    settings: Settings,
    *,
    audiences: frozenset[str] = frozenset(),
) -> list[bool]:
    """For each request, whether `search` is certain to give a result. It ranks nothing."""
    index = index.visible_to(audiences)

    def widest(request: Request) -> Clause:
        run = _SearchRun(index, request, settings)
        try:
            reading = run.first_reading()
            is_auto = request.matching is Match.AUTO
            return run.query(auto.widest(reading) if is_auto else reading.criteria).matching
        except BadQuery:
            return {"match_none": {}}

    return matches.exist(index, [widest(request) for request in requests])


def ranked(
    index: PageIndex, text: str, model: Model, limit: int, reranker: Reranker | None = None
) -> list[tuple[str, float]]:
    """The best pages for a text read as plain words, with nothing collapsed: for evaluation."""
    if not (plain := [Word(word) for word in query_words(text)]):
        return []
    match = Match.ALL if model == Model.BOOLEAN else Match.ANY
    criteria = Criteria.of(tree.all_of(*plain), match, index.analyzer())
    is_reranked = reranker and model is Model.WEB
    size = max(limit, RESCORED) if is_reranked else limit
    hits = matches.best_pages(index, ranked_query(criteria, model), size)
    if reranker and is_reranked:
        boosts.rerank(index, text, hits, reranker)
    return [(hit.url, hit.score) for hit in in_order(hits)[:limit]]


class _SearchRun:
    """The steps of one search. It may try several readings, and asks for each only once."""

    def __init__(self, index: PageIndex, request: Request, settings: Settings) -> None:
        self.index, self.request, self.settings = index, request, settings
        self._queries: dict[tuple[Criteria, Model, Sort], RankedQuery] = {}
        self._matches: dict[tuple[Criteria, Model, Sort], Matches] = {}
        self._correct = cache(self._correction)
        self.first_reading = cache(self._first_reading)

    def _first_reading(self) -> Reading:
        request, analyzer = self.request, self.index.analyzer()
        if request.matching is Match.AUTO:
            code = pasted_code.literally(self.index, request.q)
            reading = auto.first_reading(code or request.q, analyzer, is_code=bool(code))
        else:
            reading = Reading(request.q, Criteria.of(parse(request.q), request.matching, analyzer))
        only_excludes = not any(wanted for _, wanted in tree.leaves(reading.criteria.node))
        if only_excludes and request.model is not Model.BOOLEAN:
            raise BadQuery(Fault.ONLY_EXCLUDES)
        return reading

    def reading(self) -> tuple[Reading, list[Notice]]:
        reading, notices = self.first_reading(), []
        finds_nothing = not self.find(reading.criteria).total
        if finds_nothing and not reading.code and (unquoted := _unquoted(reading.text)):
            criteria = Criteria.of(unquoted, self.request.matching, self.index.analyzer())
            reading = replace(reading, criteria=criteria)
            notices.append(Notice.UNQUOTED)
        # The operator has vouched for a pinned query, so it is neither corrected nor widened.
        if self.request.matching is not Match.AUTO or self.pins(reading)[0]:
            return reading, notices
        criteria = reading.criteria
        # A question's other words hide a spelling mistake, so it is checked whatever it finds.
        if criteria.is_question or self.find(criteria).total < auto.FEW:
            # Filters play no part in the choice, so that adding one only ever narrows the list.
            reading = auto.best_reading(reading, self._find_unfiltered, self._correct_unfiltered)
        if not self.find(reading.criteria).total:
            reading = auto.best_reading(reading, self._find_by_relevance, self._correct)
        return reading, notices

    def query(self, criteria: Criteria) -> RankedQuery:
        return self._query(self._in_section(criteria), self.request.model, self.request.sort)

    def find(self, criteria: Criteria) -> Matches:
        return self._find(self._in_section(criteria), self.request.model, self.request.sort)

    def pins(self, reading: Reading) -> tuple[list[Hit], list[str]]:
        """The pinned pages, and the URLs of those that the query does not match."""
        criteria = self._in_section(reading.criteria)
        addresses = curation.pinned_urls(criteria, self.settings.search.pins)
        if not (pinned := curation.pinned_hits(self.index, addresses, criteria.node)):
            return [], []
        matched = matches.among(self.index, addresses, self.query(reading.criteria).matching)
        return pinned, sorted({hit.url for hit in pinned} - {hit.url for hit in matched})

    def result_list(
        self, reading: Reading, pinned: list[Hit], reranker: Reranker | None
    ) -> ResultList:
        request, criteria = self.request, reading.criteria
        is_narrowed = _sites(criteria.node) or (request.section and not request.per_site_given)
        by_relevance = request.model is not Model.BOOLEAN and request.sort is Sort.RELEVANCE
        options = ListOptions(
            per_site=0 if is_narrowed else request.per_site,
            soft_limit=by_relevance
            and request.matching is Match.AUTO
            and not request.per_site_given,
            with_duplicates=request.duplicates,
            languages=self._languages(criteria),
        )
        query, found = self.query(criteria), self.find(criteria)
        candidates = listing.candidates(self.index, query, found, options.per_site)
        if by_relevance and request.model is Model.WEB:
            best = candidates.hits[:RESCORED]
            if reranker and criteria.terms:
                boosts.rerank(self.index, _wanted_text(request.q, reading), best, reranker)
            boosts.prefer_languages(best, options.languages)
            boosts.prefer_recent(best, today=time.time() // _DAY * _DAY)
        hits = curation.with_pins(candidates.hits, pinned)
        return listing.result_list(self.index, replace(candidates, hits=hits), options)

    def results(self, reading: Reading, hits: list[Hit]) -> list[Result]:
        if not hits:
            return []
        criteria = self._with_synonyms(reading.criteria)
        terms = [*tree.wanted_terms(reading.criteria.node), *(s.word for s in criteria.synonyms)]
        sought = results.Sought.of(terms, criteria.analyzer)
        sources, missing = results.sources(self.index, hits), self._missing(reading, hits)
        query = self.query(reading.criteria)
        why = reasons(self.index, query, hits) if self.request.explain else {}
        typed = parse(reading.text)
        more = {site: _more_from(site, reading.text, typed) for site in {hit.site for hit in hits}}
        shown = []
        for hit in hits:
            if source := sources.get(hit.url):  # else the page has just been removed
                result = results.result(hit, source, sought, more[hit.site], why.get(hit.url))
                if hit.pinned or missing.get(hit.url):
                    lacks = missing.get(hit.url, [])
                    result = result.model_copy(
                        update={"pinned": bool(hit.pinned), "missing": lacks}
                    )
                shown.append(result)
        return shown

    def facets(self, reading: Reading, pinned: list[Hit], exact: bool) -> Facets:
        """Of all that `total` counts: the matches and the pinned pages."""
        matching = self.query(reading.criteria).matching
        if pinned:
            matching = either([matching, matches.at([hit.url for hit in pinned])])
        entries = {*self.find(reading.criteria).entries, *(x.url for x in pinned if not x.fetched)}
        return facets.count(self.index, matching, self.settings, sorted(entries), exact=exact)

    def suggestion(self, reading: Reading, total: int) -> str | None:
        """A likelier spelling that was not searched for, if it finds at least as much."""
        criteria = reading.criteria
        # When only some words are needed, the others hide a mistake.
        suspect = total < auto.FEW or criteria.needed is not None
        if reading.corrected or not suspect or not (correction := self._correct(criteria.node)):
            return None
        better = self.query(replace(criteria, node=correction.node)).matching
        if matches.count(self.index, better) < max(total, 1):
            return None
        return correction.rewrite(reading.text)

    def _missing(self, reading: Reading, hits: list[Hit]) -> dict[str, list[str]]:
        """The words that each hit lacks, by URL."""
        criteria = reading.criteria
        if self.request.matching is not Match.AUTO or criteria.needed is None:
            return {}
        plain, expanded = plain_parts(criteria.node), self._with_synonyms(criteria).node
        clauses = {
            as_typed(part): matching_clause(replace(criteria, node=choices, needed=1))
            for part, choices in zip(conjuncts(criteria.node), conjuncts(expanded), strict=True)
            if part in plain
        }
        return matches.unmatched(self.index, hits, clauses)

    def _languages(self, criteria: Criteria) -> list[str]:
        said = [word for term in criteria.terms for word in query_words(term.text)]
        wanted = (criteria.analyzer.language_of(said), self.request.prefer_language)
        return list(dict.fromkeys(filter(None, wanted)))

    def _find_by_relevance(self, criteria: Criteria) -> Matches:
        """For choosing a reading, so that the model and the order never change what matches."""
        return self._find(self._in_section(criteria), Model.WEB, Sort.RELEVANCE)

    def _find_unfiltered(self, criteria: Criteria) -> Matches:
        unfiltered = replace(criteria, node=_split_off_filters(criteria.node)[0])
        return self._find(unfiltered, Model.WEB, Sort.RELEVANCE)

    def _correction(self, node: Node) -> spelling.Correction | None:
        """A word that has synonyms is spelt as the operator spells it, though no page may be."""
        if not (correction := spelling.correct(self.index, node)):
            return None
        typed, corrected = (
            self._with_synonyms(Criteria.of(each, Match.ALL, self.index.analyzer())).synonyms
            for each in (node, correction.node)
        )
        return correction if set(typed) <= set(corrected) else None

    def _correct_unfiltered(self, node: Node) -> spelling.Correction | None:
        rest, only = _split_off_filters(node)
        correction = self._correct(rest)
        return correction and replace(correction, node=tree.all_of(correction.node, *only))

    def _find(self, criteria: Criteria, model: Model, sort: Sort) -> Matches:
        if (key := (criteria, model, sort)) not in self._matches:
            self._matches[key] = matches.best(self.index, self._query(*key))
        return self._matches[key]

    def _query(self, criteria: Criteria, model: Model, sort: Sort) -> RankedQuery:
        if (key := (criteria, model, sort)) not in self._queries:
            self._queries[key] = ranked_query(self._with_synonyms(criteria), model, sort)
        return self._queries[key]

    def _with_synonyms(self, criteria: Criteria) -> Criteria:
        return curation.with_synonyms(criteria, self.settings.search.synonyms)

    def _in_section(self, criteria: Criteria) -> Criteria:
        if not self.request.section:
            return criteria
        section = curation.section_filter(self.request.section, self.settings)
        return replace(criteria, node=tree.all_of(criteria.node, section))


def _sites(node: Node) -> list[Site]:
    return [leaf for leaf, wanted in tree.leaves(node) if wanted and isinstance(leaf, Site)]


def _split_off_filters(node: Node) -> tuple[Node, list[Node]]:
    """A query without its filters, and those. A query of filters alone keeps them."""
    only = [
        part
        for part in conjuncts(node)
        if not any(isinstance(leaf, tree.Term) for leaf, _ in tree.leaves(part))
    ]
    rest = [part for part in conjuncts(node) if part not in only]
    return (tree.all_of(*rest), only) if rest else (node, [])


def _wanted_text(typed: str, reading: Reading) -> str:
    """The words looked for, in the visitor's case and punctuation unless there is syntax too."""
    leaves = tree.leaves(reading.criteria.node)
    if all(wanted and isinstance(leaf, tree.Term) for leaf, wanted in leaves):
        return (reading.text if reading.corrected else typed).replace('"', "").strip()
    return " ".join(term.text for term in reading.criteria.terms)


def _unquoted(query: str) -> Node | None:
    """The query without the quotes of phrases that have an operator in them, if it has any."""
    with suppress(BadQuery):
        unquoted = parse(query, unquote=True)
        if unquoted != parse(query) and tree.wanted_terms(unquoted):
            return unquoted
    return None


def _more_from(site: str, query: str, node: Node) -> str | None:
    """The query narrowed to a site, unless it already is."""
    try:
        only = filters.READERS["site"](site)
    except BadQuery:
        return None
    return None if _sites(node) == [only] else facets.narrowed(query, only)
