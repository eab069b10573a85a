"""One search, from the request to the answer."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress

from otsing.analysis.words import words
from otsing.index.index import PageIndex
from otsing.model import urls
from otsing.model.settings import Settings
from otsing.search import matches, results, spelling
from otsing.search.answer import Answer, Notice, Result
from otsing.search.collapsing import Hit
from otsing.search.limits import BadQuery, Fault
from otsing.search.listing import Listed, listed
from otsing.search.ranking.explain import reasons
from otsing.search.ranking.query import to_dsl
from otsing.search.request import Match, Model, Request
from otsing.search.syntax import filters, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed, spelt_out
from otsing.search.syntax.tree import Node, Site, Word

_FEW = 5  # with fewer matches than this, a spelling mistake is looked for


def search(index: PageIndex, request: Request, settings: Settings) -> Answer:
    if request.matching is Match.AUTO:
        request = request.model_copy(update={"match": Match.ALL})
    started, notices = time.perf_counter(), []
    node = parse(request.q)
    if request.model is not Model.BOOLEAN and not any(wanted for _, wanted in tree.leaves(node)):
        raise BadQuery(Fault.ONLY_EXCLUDES)
    found = _listed(index, node, request)
    if not found.total and (unquoted := _unquoted(request.q, node)):
        node, found = unquoted, _listed(index, unquoted, request)
        notices.append(Notice.UNQUOTED)
    pages = math.ceil(len(found.hits) / request.size)
    if found.cut_short and request.page >= pages:
        notices.append(Notice.TOO_DEEP)
    first = (request.page - 1) * request.size
    return Answer(
        query=request.q,
        parsed=spelt_out(node),
        total=found.total,
        page=request.page,
        pages=pages,
        notices=[*notices],
        suggestion=_suggestion(index, node, request, found.total),
        results=_results(index, node, request, found.hits[first : first + request.size]),
        took_ms=round((time.perf_counter() - started) * 1000),
    )


def finds_anything(index: PageIndex, requests: Sequence[Request], settings: Settings) -> list[bool]:
    """For each request, whether `search` is certain to give a result."""
    return [bool(search(index, request, settings).results) for request in requests]


def ranked(index: PageIndex, text: str, model: Model, limit: int) -> list[tuple[str, float]]:
    """The best pages for a text read as plain words, with nothing folded: for evaluation."""
    if not (plain := [Word(word) for word in words(text)]):
        return []
    match = Match.ALL if model == Model.BOOLEAN else Match.ANY
    query = to_dsl(tree.all_of(*plain), model, match)
    answer = index.search({"query": query, "size": limit, **matches.BRIEF})
    return [(hit.url, hit.score) for hit in matches.hits_in(answer)]


def _listed(index: PageIndex, node: Node, request: Request) -> Listed:
    per_site = 0 if _sites(node) else request.per_site
    return listed(index, to_dsl(node, request.model, request.matching), per_site)


def _sites(node: Node) -> list[Site]:
    return [leaf for leaf, wanted in tree.leaves(node) if wanted and isinstance(leaf, Site)]


def _unquoted(query: str, node: Node) -> Node | None:
    with suppress(BadQuery):
        unquoted = parse(query, unquote=True)
        if unquoted != node and tree.wanted_terms(unquoted):
            return unquoted
    return None


def _suggestion(index: PageIndex, node: Node, request: Request, total: int) -> str | None:
    suspect = total < _FEW or request.matching is Match.ANY  # there, other words hide a mistake
    if not suspect or not (better := spelling.respelt(index, node)):
        return None
    query = to_dsl(better, Model.BOOLEAN, request.matching)
    return as_typed(better) if matches.best(index, query).total >= max(total, 1) else None


def _results(index: PageIndex, node: Node, request: Request, hits: list[Hit]) -> list[Result]:
    sources, terms = results.sources(index, hits), tree.wanted_terms(node)
    ids = [urls.page_id(hit.url) for hit in hits]
    why = reasons(index, node, request.model, request.matching, ids) if request.explain else {}
    more = {site: _more_from(site, request.q, node) for site in {hit.site for hit in hits}}
    return [
        results.result(hit, sources[hit.url], terms, more[hit.site], why.get(page_id))
        for hit, page_id in zip(hits, ids, strict=True)
        if hit.url in sources
    ]


def _more_from(site: str, query: str, node: Node) -> str | None:
    """The query narrowed to a site, in the visitor's own words unless they end sloppily."""
    try:
        only = filters.READERS["site"](site)
    except BadQuery:
        return None
    if _sites(node) == [only]:
        return None
    narrowed, appended = tree.all_of(node, only), f"{query.strip()} {as_typed(only)}"
    with suppress(BadQuery):
        if parse(appended) == narrowed:
            return appended
    return as_typed(narrowed)
