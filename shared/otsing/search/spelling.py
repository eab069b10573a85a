"""Did you mean: a query's words respelt as the index has them."""

import re
from collections import Counter

from otsing.analysis.words import fold, is_unspaced
from otsing.index import fields, texts
from otsing.index.index import PageIndex
from otsing.search.matches import Json
from otsing.search.ranking.matching import matching
from otsing.search.request import Match
from otsing.search.syntax import tree
from otsing.search.syntax.tree import Node, Prefix

_MOST_WORDS = 8  # a longer query is pasted rather than mistyped
_LENGTHS = range(3, 41)
_MUCH_MORE = 2  # a known word gets accents only if it is then on over this many times as many pages
_PAGES_READ = 3
_SEARCHED = (fields.TITLE_WORDS, fields.TEXT_WORDS)
_READ = (fields.TITLE, *texts.FIELDS)
# What a letter may stand for when the keyboard lacks the right one.
_MAY_MEAN = {"a": "[aä]", "o": "[oõö]", "ö": "[öõ]", "u": "[uü]", "s": "[sš]", "z": "[zž]"}


def respelt(index: PageIndex, node: Node) -> Node | None:
    """The query with its missing accents added and its unknown words mended, if it has any."""
    typed = {
        word: type(term)(word)
        for term in tree.wanted_terms(node)
        for word in term.text.split()
        if not isinstance(term, Prefix) and _is_respellable(word)
    }
    if not typed or len(typed) > _MOST_WORDS:
        return None
    questions = [each for term in typed.values() for each in (_count(term), _accented(term.text))]
    answers = index.msearch([(index.pages, question) for question in questions])
    mended = {}
    for word, plain, accented in zip(typed, answers[::2], answers[1::2], strict=True):
        better = None
        if _total(accented) > _MUCH_MORE * _total(plain):
            better = _with_accents(word, accented)
        if not better and not _total(plain):
            better = _nearest(index, fold(word))
        if better and better != word:
            mended[word] = better
    return tree.reworded(node, mended) if mended else None


def _is_respellable(word: str) -> bool:
    return word.isalpha() and len(word) in _LENGTHS and not is_unspaced(word)


def _pattern(word: str) -> str:
    """The word with any accents. Python and Lucene read it alike, since it has only letters."""
    return "".join(_MAY_MEAN.get(letter, letter) for letter in word)


def _count(term: tree.Term) -> Json:
    return {"query": matching(term, Match.ALL), "size": 0}


def _accented(word: str) -> Json:
    query = {
        "should": [{"regexp": {field: _pattern(word)}} for field in _SEARCHED],
        "must_not": [{"term": {field: word}} for field in _SEARCHED],
    }
    return {"query": {"bool": query}, "size": _PAGES_READ, "_source": _READ}


def _total(answer: Json) -> int:
    return int(answer["hits"]["total"]["value"])


def _with_accents(word: str, answer: Json) -> str | None:
    """OpenSearch tells which pages match a pattern but not by which word, so they are read."""
    pages = (hit["_source"] for hit in answer["hits"]["hits"])
    said = " ".join(f"{page.get(fields.TITLE, '')} {texts.of(page).main}" for page in pages)
    found = Counter(re.findall(rf"\b{_pattern(word)}\b", said.lower()))
    return max(found, key=found.__getitem__, default=None)


def _nearest(index: PageIndex, word: str) -> str | None:
    """Of the words that are the fewest edits away, the one on the most pages."""
    alike = {
        "max_edits": 1 if len(word) < 6 else 2,
        "prefix_length": 0,
        "min_word_length": _LENGTHS.start,
    }
    asked = {field: {"text": word, "term": {"field": field, **alike}} for field in _SEARCHED}
    answers = index.search({"size": 0, "suggest": asked}).get("suggest", {}).values()
    options = [option for answer in answers for each in answer for option in each["options"]]

    def remoteness(option: Json) -> tuple[int, int]:
        edits = (1 - option["score"]) * min(len(word), len(option["text"]))
        return round(edits), -option["freq"]

    return min(options, key=remoteness)["text"] if options else None
