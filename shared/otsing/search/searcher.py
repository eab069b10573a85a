"""One search, from the request to the answer."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from otsing.analysis.query import query_words
from otsing.index.index import PageIndex
from otsing.model.settings import Settings
from otsing.search import auto, curation, facets, listing, matches, results
from otsing.search.answer import Answer, Facets, Notice, Result
from otsing.search.auto import Reading
from otsing.search.collapsing import Hit, in_order
from otsing.search.finder import Finder
from otsing.search.limits import BadQuery
from otsing.search.listing import ListOptions
from otsing.search.matches import Matches
from otsing.search.ranking import boosts
from otsing.search.ranking.clauses import Clause, either
from otsing.search.ranking.explain import reasons
from otsing.search.ranking.query import (
    RESCORED,
    Criteria,
    conjuncts,
    matching_clause,
    plain_parts,
    ranked_query,
)
from otsing.search.ranking.scoring import Reranker
from otsing.search.request import Match, Model, Request, Sort
from otsing.search.snapshot import Snapshot
from otsing.search.syntax import filters, tree
from otsing.search.syntax.printer import as_typed, spelt_out
from otsing.search.syntax.tree import ExactHost, Node, Site, Word

_DAY = 86_400  # seconds


def search(
    index: Any,
    request: Request,
    settings: Any = None,
    reranker: Reranker | None = None,
    *,
    audiences: frozenset[str] = frozenset(),
) -> Answer:
    """`audiences` are the private ones that the visitor is in."""
    if isinstance(index, Snapshot):
        index, settings = index.view(audiences), index.settings
    started, finder = time.perf_counter(), Finder(index.visible_to(audiences), request, settings)
    reading, notices = finder.reading()
    found, pinned = finder.find(reading.criteria), finder.pinned(reading)
    options = _list_options(request, reading.criteria)
    is_boosted = request.model is Model.WEB and request.sort is Sort.RELEVANCE
    meant = _wanted_text(request.q, reading) if is_boosted and found.at_least else ""
    if reranker and meant:
        reranker.prepare(meant)
    best = found.best(exact=request.matching is not Match.AUTO, by_site=options.per_site > 0)
    total, is_exact = best.total + len(found.entries), best.is_exact

    def finish(hits: list[Hit]) -> list[Hit]:
        if reranker and meant:
            boosts.rerank(found.index, meant, hits, reranker)
        if is_boosted:
            boosts.prefer_languages(hits[:RESCORED], options.languages)
            boosts.prefer_recent(hits[:RESCORED], today=time.time() // _DAY * _DAY)
        return curation.with_pins(hits, pinned)

    listed = listing.result_list(found, best, options, request.page * request.size, finish)
    pages, first = math.ceil(listed.length / request.size), (request.page - 1) * request.size
    shown = _results(request, settings, reading, found, listed.hits[first : first + request.size])
    rewrites = auto.rewrites(reading, [each.missing for each in shown if not each.pinned])
    if not is_exact:
        notices.append(Notice.LOWER_BOUND)
    if listed.cut_short and request.page >= pages:
        notices.append(Notice.TOO_DEEP)
    return Answer(
        query=request.q,
        parsed=spelt_out(reading.criteria.node),
        total=total + found.lacking(pinned),
        total_is_exact=is_exact,
        duplicates=listed.duplicates,
        limited=listed.limited,
        page=request.page,
        pages=pages,
        notices=[*(each.notice for each in rewrites), *notices],
        suggestion=None if pinned else finder.suggestion(reading, total),
        rewrites=rewrites,
        facets=_facets(found, pinned, settings, exact=is_exact) if request.facets else None,
        results=shown,
        notice_kinds=[*(each.kind for each in rewrites), *(x.name.lower() for x in notices)],
        sites=tuple(as_typed(x).partition(":")[2] for x in _sites(reading.criteria.node)),
        found_as_typed=bool(pinned or finder.find(finder.first_reading.criteria).at_least),
        took_ms=round((time.perf_counter() - started) * 1000),
    )


def finds_anything(
    index: Any,
    requests: Sequence[Request],
    settings: Any = None,
    *,
    audiences: frozenset[str] = frozenset(),
) -> list[bool]:
    """For each request, whether `search` is certain to give a result. It ranks nothing."""
    if isinstance(index, Snapshot):
        index, settings = index.view(audiences), index.settings
    index = index.visible_to(audiences)

    def widest(request: Request) -> Clause:
        try:
            finder = Finder(index, request, settings)
            reading, is_auto = finder.first_reading, request.matching is Match.AUTO
            return finder.matching(auto.widest(reading) if is_auto else reading.criteria)
        except BadQuery:
            return {"match_none": {}}

    return matches.exist(index, [widest(request) for request in requests])


def ranked(
    index: Any, text: str, model: Model, limit: int, reranker: Reranker | None = None
) -> list[tuple[str, float]]:
    """The best pages for a text read as plain words, with nothing collapsed: for evaluation."""
    index = index.view() if isinstance(index, Snapshot) else index
    if not (plain := [Word(word) for word in query_words(text)]):
        return []
    match = Match.ALL if model == Model.BOOLEAN else Match.ANY
    criteria = Criteria.of(tree.all_of(*plain), match, index.analyzer())
    is_reranked = reranker and model is Model.WEB
    size = max(limit, RESCORED) if is_reranked else limit
    query = ranked_query(criteria, model)
    if model is not Model.WEB:  # a textbook model is judged by its own scores of every page
        query = replace(query, first_phase=None)
    hits = matches.best_pages(index, query, size)
    if reranker and is_reranked:
        boosts.rerank(index, text, hits, reranker)
    return [(hit.url, hit.score) for hit in in_order(hits)[:limit]]


def _list_options(request: Request, criteria: Criteria) -> ListOptions:
    is_narrowed = _sites(criteria.node) or (request.section and not request.per_site_given)
    by_relevance = request.model is not Model.BOOLEAN and request.sort is Sort.RELEVANCE
    wanted = (criteria.analyzer.language_of(criteria.words), request.prefer_language)
    return ListOptions(
        per_site=0 if is_narrowed else request.per_site,
        soft_limit=by_relevance and request.matching is Match.AUTO and not request.per_site_given,
        with_duplicates=request.duplicates,
        languages=list(dict.fromkeys(filter(None, wanted))),
    )


def _results(
    request: Request, settings: Settings, reading: Reading, found: Matches, hits: list[Hit]
) -> list[Result]:
    if not hits:
        return []
    index, criteria = found.index, reading.criteria
    expanded = curation.with_synonyms(criteria, settings.search.synonyms)
    terms = [*tree.wanted_terms(criteria.node), *(each.word for each in expanded.synonyms)]
    sought = results.Sought.of(terms, criteria.analyzer)
    sources = results.sources(index, hits)
    missing = _missing(index, criteria, expanded, hits) if request.matching is Match.AUTO else {}
    why = reasons(index, found.query, hits) if request.explain else {}
    more = {site: _more_from(site, reading) for site in {hit.site for hit in hits}}
    return [
        results.result(
            hit, source, sought, more[hit.site], missing.get(hit.url, []), why.get(hit.url)
        )
        for hit in hits
        if (source := sources.get(hit.url))  # else the page has just been removed
    ]


def _missing(
    index: PageIndex, criteria: Criteria, expanded: Criteria, hits: list[Hit]
) -> dict[str, list[str]]:
    """The words that each hit lacks, by URL. `expanded` has their synonyms too."""
    if criteria.needed is None:
        return {}
    plain = plain_parts(criteria.node)
    clauses = {
        as_typed(part): matching_clause(replace(criteria, node=choices, needed=1))
        for part, choices in zip(conjuncts(criteria.node), conjuncts(expanded.node), strict=True)
        if part in plain
    }
    return matches.unmatched(index, hits, clauses)


def _facets(found: Matches, pinned: list[Hit], settings: Settings, *, exact: bool) -> Facets:
    """Of all that `total` counts: the matches and the pinned pages."""
    matching = found.query.matching
    if pinned:
        matching = either([matching, matches.at([hit.url for hit in pinned])])
    entries = {hit.url for hit in (*found.entries, *pinned) if not hit.fetched}
    return facets.count(found.index, matching, settings, sorted(entries), exact=exact)


def _sites(node: Node) -> list[Node]:
    leaves = tree.leaves(node)
    return [leaf for leaf, wanted in leaves if wanted and isinstance(leaf, Site | ExactHost)]


def _wanted_text(typed: str, reading: Reading) -> str:
    """The words looked for, in the visitor's case and punctuation unless there is syntax too."""
    leaves = tree.leaves(reading.criteria.node)
    if all(wanted and isinstance(leaf, tree.Term) for leaf, wanted in leaves):
        return (reading.text if reading.corrected else typed).replace('"', "").strip()
    return " ".join(term.text for term in reading.criteria.terms)


def _more_from(site: str, reading: Reading) -> str | None:
    """The query narrowed to a site, unless it already is."""
    try:
        only = filters.READERS["site"](site)
    except BadQuery:
        return None
    is_narrowed = _sites(reading.criteria.node) == [only]
    return None if is_narrowed else facets.narrowed(reading.text, only)
