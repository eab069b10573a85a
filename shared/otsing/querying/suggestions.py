"""Ways to finish a query that is being typed. Each one is taken from a page that it finds."""

from collections import Counter

from otsing.engine import fields
from otsing.engine.index import PageIndex
from otsing.querying import tree
from otsing.querying.limits import BadQuery
from otsing.querying.marks import starting_with
from otsing.querying.matches import Json
from otsing.querying.parser import parse
from otsing.querying.printer import as_typed
from otsing.querying.request import Match, Model
from otsing.querying.tree import And, Prefix, Word
from otsing.ranking.query import to_dsl

MOST = 8
# Where words are taken from: the field to search, the field to read, and of how many pages.
_SOURCES = ((fields.TITLE_WORDS, fields.TITLE, 100), (fields.TEXT_WORDS, fields.TEXT, 10))


def suggest(index: PageIndex, text: str) -> list[str]:
    """The query with its last word finished, likeliest first. Unfinished syntax gets none."""
    try:
        node = parse(text.rstrip().removesuffix("*") + "*")
    except BadQuery:
        return []
    *before, last = node.parts if isinstance(node, And) else [node]
    if not isinstance(last, Prefix):
        return []
    query = to_dsl(node, Model.BOOLEAN, Match.ALL)
    answers = index.msearch(
        [(index.pages, _question(query, last.text, *source)) for source in _SOURCES]
    )
    pages: Counter[str] = Counter()
    for answer, (_, read, _) in zip(answers, _SOURCES, strict=True):
        for hit in answer["hits"]["hits"]:
            pages.update(set(starting_with(last.text, hit["_source"].get(read, ""))))
    likeliest = sorted(pages, key=lambda word: (-pages[word], len(word), word))[:MOST]
    return [as_typed(tree.all_of(*before, Word(word, last.where))) for word in likeliest]


def _question(query: Json, prefix: str, searched: str, read: str, size: int) -> Json:
    return {
        "query": {"bool": {"filter": [query, {"prefix": {searched: prefix}}]}},
        "sort": {fields.RANK: "desc"},
        "size": size,
        "track_total_hits": False,
        "_source": [read],
    }
