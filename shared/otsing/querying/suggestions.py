"""Ways to finish a query that is being typed. Each one is taken from a page that it finds."""

from collections import Counter
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import NamedTuple

from otsing.engine import fields, texts
from otsing.engine.index import PageIndex
from otsing.languages.words import fold
from otsing.querying import tree
from otsing.querying.limits import BadQuery
from otsing.querying.marks import starting_with
from otsing.querying.matches import Json
from otsing.querying.parser import parse
from otsing.querying.printer import as_typed
from otsing.querying.request import Match
from otsing.querying.tree import And, Prefix, Where, Word
from otsing.ranking.matching import matching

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
