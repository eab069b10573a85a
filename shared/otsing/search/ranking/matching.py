"""Which pages a query matches. This is the same for every model."""

from datetime import date
from itertools import pairwise
from typing import assert_never

from otsing.analysis.words import is_unspaced, words
from otsing.index import fields
from otsing.search.ranking.clauses import Clause, any_form, as_typed, either, starting
from otsing.search.request import Match
from otsing.search.syntax import tree
from otsing.search.syntax.tree import Node, Term, Where

_MAX_PAIRS = 100  # of characters; OpenSearch takes 1,024 clauses in all

_KEYS = {
    Where.ANYWHERE: fields.TERMS,
    Where.TITLE: fields.TITLE_TERMS,
    Where.TEXT: fields.TEXT_TERMS,
    Where.ANCHOR: fields.ANCHOR_TERMS,
}
_WORDS = {
    Where.ANYWHERE: (
        fields.TITLE_WORDS,
        fields.TEXT_WORDS,
        fields.ANCHOR_WORDS,
        fields.LABEL_WORDS,
    ),
    Where.TITLE: (fields.TITLE_WORDS,),
    Where.TEXT: (fields.TEXT_WORDS,),
    Where.ANCHOR: (fields.ANCHOR_WORDS,),
    Where.URL: (fields.URL_WORDS,),
}


def matching(node: Node, match: Match) -> Clause:
    if match is Match.ALL:
        return _strictly(node)
    parts = node.parts if isinstance(node, tree.And) else (node,)
    binding = [part for part in parts if not _is_plain(part)]
    clauses = [_strictly(part) for part in binding]
    plain = dict.fromkeys(
        leaf for part in parts if _is_plain(part) for leaf in tree.wanted_terms(part)
    )
    optional = [_loosely(leaf, _MAX_PAIRS // len(plain)) for leaf in plain]
    # Filters and exclusions only narrow: without a phrase, one of the words must be there.
    if optional and not any(map(tree.wanted_terms, binding)):
        clauses.append(either(optional))
    return {"bool": {"filter": clauses}}


def term(leaf: Term) -> Clause:
    said = words(leaf.text)
    if not said:
        return either([])
    if isinstance(leaf, tree.Prefix) and not is_unspaced(said[-1]):
        start = [either([starting(field, said[-1]) for field in _WORDS[leaf.where]])]
        before = [term(tree.Phrase(" ".join(said[:-1]), leaf.where))] if said[:-1] else []
        return {"bool": {"filter": before + start}}
    if isinstance(leaf, tree.Word) and len(said) == 1 and leaf.where in _KEYS:
        return any_form(_KEYS[leaf.where], said[0])
    return either([as_typed(field, said) for field in _WORDS[leaf.where]])


def _is_plain(node: Node) -> bool:
    return isinstance(node, tree.Word) or (
        isinstance(node, tree.Or) and all(map(_is_plain, node.parts))
    )


def _loosely(leaf: Term, most: int) -> Clause:
    """A long run of Chinese is several words, and any two characters may be one of them."""
    said = words(leaf.text)
    if len(said) <= 2 or leaf.where is not Where.ANYWHERE or not any(map(is_unspaced, said)):
        return term(leaf)
    pairs = list(pairwise(said))[:most]
    return either([term(leaf), *(as_typed(fields.TEXT_WORDS, pair) for pair in pairs)])


def _strictly(node: Node) -> Clause:
    match node:
        case tree.And(parts):
            return {"bool": {"filter": [_strictly(part) for part in parts]}}
        case tree.Or(parts):
            return either([_strictly(part) for part in parts])
        case tree.Not(part):
            return {"bool": {"must_not": _strictly(part)}}
        case tree.Word() | tree.Phrase() | tree.Prefix():
            return term(node)
        case _:
            return _filter(node)


def _filter(node: tree.Filter) -> Clause:
    match node:
        case tree.Site(domain, path, port):
            clauses: list[Clause] = [{"term": {fields.DOMAINS: domain}}]
            clauses += [starting(fields.PATH, path)] if path else []
            clauses += [{"term": {fields.PORT: port}}] if port else []
            return {"bool": {"filter": clauses}}
        case tree.Language(code):
            return {"term": {fields.LANGUAGE: code}}
        case tree.FileType(name):
            return {"term": {fields.FILETYPE: name}}
        case tree.After(day):
            return _dated(fields.MODIFIED, "gte", day)
        case tree.Before(day):
            return _dated(fields.MODIFIED, "lt", day)
        case tree.PublishedAfter(day):
            return _published("gte", day)
        case tree.PublishedBefore(day):
            return _published("lt", day)
    assert_never(node)


def _dated(field: str, comparison: str, day: date) -> Clause:
    return {"range": {field: {comparison: f"{day}T00:00:00Z"}}}


def _published(comparison: str, day: date) -> Clause:
    """By `fields.DATE`. A page written before format 3 lacks it, and has only its last change."""
    older = {
        "filter": _dated(fields.MODIFIED, comparison, day),
        "must_not": {"exists": {"field": fields.DATE}},
    }
    return either([_dated(fields.DATE, comparison, day), {"bool": older}])
