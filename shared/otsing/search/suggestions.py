"""Ways to finish a query that is being typed. Each one is taken from a page that it finds."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from otsing.analysis.words import fold
from otsing.index import fields, texts
from otsing.index.index import PageIndex
from otsing.search.highlighting import starting_with
from otsing.search.limits import BadQuery
from otsing.search.matches import Json
from otsing.search.ranking.matching import matching
from otsing.search.request import Match
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed
from otsing.search.syntax.tree import And, Prefix, Where, Word

MOST = 8


class _Source(NamedTuple):
    where: Where
    searched: str
    read: Sequence[str]
    said: Callable[[Json], str]
    pages: int


_SOURCES = (
    _Source(Where.TITLE, fields.TITLE_WORDS, [fields.TITLE], itemgetter(fields.TITLE), 100),
    _Source(Where.TEXT, fields.TEXT_WORDS, texts.FIELDS, lambda page: texts.of(page).main, 10),
)


def suggest(index: PageIndex, text: str) -> list[str]:
    """The query with its last word finished, likeliest first. Unfinished syntax gets none."""
    try:
        node = parse(text.rstrip().removesuffix("*") + "*")
    except BadQuery:
        return []
    *before, last = node.parts if isinstance(node, And) else [node]
    if not isinstance(last, Prefix):
        return []
    query, start = matching(node, Match.ALL), fold(last.text)
    sources = [source for source in _SOURCES if last.where in (source.where, Where.ANYWHERE)]
    questions = [(index.pages, _question(query, start, source)) for source in sources]
    pages: Counter[str] = Counter()
    for source, answer in zip(sources, index.msearch(questions) if sources else [], strict=True):
        for hit in answer["hits"]["hits"]:
            pages.update(set(starting_with(start, source.said(hit["_source"]))))
    likeliest = sorted(pages, key=lambda word: (-pages[word], len(word), word))[:MOST]
    return [as_typed(tree.all_of(*before, Word(word, last.where))) for word in likeliest]


def _question(query: Json, start: str, source: _Source) -> Json:
    return {
        "query": {"bool": {"filter": [query, {"prefix": {source.searched: start}}]}},
        "sort": {fields.RANK: "desc"},
        "size": source.pages,
        "track_total_hits": False,
        "_source": source.read,
    }
