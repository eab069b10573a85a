"""Which pages a query matches. This is the same for every model."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import groupby, pairwise
from typing import assert_never

from otsing.analysis import variants
from otsing.analysis.query import QueryAnalyzer, query_words, runs
from otsing.analysis.words import is_unspaced, words
from otsing.index import field_values, fields, names
from otsing.index.mapping import KEY_START_LENGTH, PREFIX_LENGTH
from otsing.model import urls
from otsing.search.ranking.clauses import (
    WORD_FIELDS,
    Clause,
    any_form,
    any_term,
    as_typed,
    best_of,
    either,
    in_a_row,
    starting,
    worth,
)
from otsing.search.syntax import tree
from otsing.search.syntax.tree import Node, Phrase, Prefix, Term, Where, Word

_TERM_FIELDS = {
    Where.ANYWHERE: fields.TERMS,
    Where.TITLE: fields.TITLE_TERMS,
    Where.TEXT: fields.TEXT_TERMS,
    Where.ANCHOR: fields.ANCHOR_TERMS,
}
_BY_PIECES = 0.25  # the weight of a name that is only a part of a longer one on the page
_AS_IT_STANDS = 0.3  # the weight of an unfinished word that a page has as a whole one
_MIN_ANY_WORD = 3  # letters
_EXPANSIONS = 300  # words that the last part of a name such as pg_du is compared with


def bound_to(node: Node, analyzer: QueryAnalyzer) -> QueryAnalyzer:
    """The analyzer for one query, which knows how its words were typed and their neighbours."""
    leaves = (leaf for leaf, _ in tree.leaves(node) if isinstance(leaf, Term))
    return analyzer.for_query(list(_rows(node)), sum(len(query_words(t.text)) for t in leaves))


def _rows(node: Node) -> Iterator[list[str]]:
    """Each row of words that a page may write as one, in the case that they were typed in."""
    match node:
        case Word() | Phrase():
            if node.written or (isinstance(node, Word) and not variants.is_sign(node.text)):
                yield runs(node.written or node.text)
        case tree.Not(part):
            yield from _rows(part)
        case tree.Or(parts):
            yield from (row for part in parts for row in _rows(part))
        case tree.And(parts):
            for are_words, group in groupby(parts, lambda part: isinstance(part, Word)):
                rows = [row for part in group for row in _rows(part)]
                yield from [[word for row in rows for word in row]] if are_words else rows


def matching(node: Node, analyzer: QueryAnalyzer) -> Clause:
    """The pages that have all that a query asks for."""
    match node:
        case tree.And(parts):
            return {"bool": {"filter": [matching(part, analyzer) for part in parts]}}
        case tree.Or(parts):
            return either([matching(part, analyzer) for part in parts])
        case tree.Not(part):
            return {"bool": {"must_not": matching(part, analyzer)}}
        case Word() | Phrase() | Prefix():
            return term(node, analyzer)
        case _:
            return _filter(node)


def term(leaf: Term, analyzer: QueryAnalyzer) -> Clause:
    """The pages that have a term. The clause of a word or a phrase also scores them."""
    said, field = words(leaf.text), _TERM_FIELDS.get(leaf.where)
    if not isinstance(leaf, Prefix) and leaf.is_unfinished:
        return _unfinished(leaf, said, analyzer)
    if isinstance(leaf, Word) and field and " " not in leaf.text:
        word = leaf.text if variants.is_sign(leaf.text) else "".join(said)
        whole = any_form(field, word, analyzer)
        return best_of([whole, *_by_pieces(field, analyzer.pieces(word), analyzer)])
    if not said:
        return either([])
    if isinstance(leaf, Prefix) and not is_unspaced(said[-1]):
        start = [_starting(said[-1], leaf.where)]
        before = [term(Phrase(" ".join(said[:-1]), leaf.where), analyzer)] if said[:-1] else []
        return {"bool": {"filter": before + start}}
    clauses = [as_typed(each, said) for each in _word_fields(leaf.where)]
    if field and isinstance(leaf, Word):
        clauses.append(in_a_row(field, said, analyzer))
    elif field and isinstance(leaf, Phrase) and leaf.written:
        clauses += _written_otherwise(field, leaf, analyzer)
    return either(clauses)


def _unfinished(leaf: Word | Phrase, said: list[str], analyzer: QueryAnalyzer) -> Clause:
    """The term as it stands, or any that it may become."""
    if len(said) > 1:
        going_on = {"query": " ".join(said), "max_expansions": _EXPANSIONS}
        places = _word_fields(leaf.where)[:2]
        longer = [{"match_phrase_prefix": {each: going_on}} for each in places]
        return either([term(replace(leaf, is_unfinished=False), analyzer), *longer])
    (start,), field = said, _TERM_FIELDS.get(leaf.where)
    clauses = [any_term(field, analyzer.terms(start), _AS_IT_STANDS)] if field else []
    if leaf.where is Where.ANYWHERE:
        clauses.append(key_start(start))
    # A letter or two begin so many words that only a page's key words count.
    if len(start) >= _MIN_ANY_WORD or leaf.where is not Where.ANYWHERE:
        clauses.append(worth(0, _starting(start, leaf.where)))
    return either(clauses)


def key_start(letters: str, boost: float = 1) -> Clause:
    """The pages whose subject is named by a word that starts so, scored by how plainly."""
    return {"term": {fields.KEY_STARTS: {"value": letters[:KEY_START_LENGTH], "boost": boost}}}


def _starting(letters: str, where: Where) -> Clause:
    # That field has every place's words, cut short, so a prefix stands for far fewer terms.
    if where is Where.ANYWHERE and len(letters) <= PREFIX_LENGTH:
        return starting(fields.PREFIXES, letters)
    return either([starting(each, letters) for each in _word_fields(where)])


def _word_fields(where: Where) -> tuple[str, ...]:
    return WORD_FIELDS[_TERM_FIELDS[where]] if where in _TERM_FIELDS else (fields.URL_WORDS,)


def pieces_of(phrase: Phrase) -> list[str]:
    """A phrase that punctuation joins, cut further at changes of case and around numbers."""
    return [piece for word in runs(phrase.written) for piece in variants.pieces(word)]


def _written_otherwise(field: str, phrase: Phrase, analyzer: QueryAnalyzer) -> Iterator[Clause]:
    """Node.js as nodejs, 2.14.1 in v2.14.1 and the reverse, send_mail in do_sendMail."""
    said, pieces = words(phrase.text), pieces_of(phrase)
    if joined := analyzer.joined_terms(said):
        yield any_term(field, joined)
    if pieces != said and analyzer.is_short:
        yield in_a_row(field, variants.without_version_mark(pieces), analyzer)
    yield from _by_pieces(field, pieces, analyzer)


def _by_pieces(field: str, pieces: list[str], analyzer: QueryAnalyzer) -> Iterator[Clause]:
    """A name inside a longer one, whose neighbouring pieces the index has in pairs."""
    if len(pieces) > 2 and analyzer.is_short and all(map(str.isalpha, pieces)):
        pairs = [analyzer.joined_terms(pair) for pair in pairwise(pieces[: variants.MAX_PIECES])]
        boost = _BY_PIECES / len(pairs)
        yield {"bool": {"must": [any_term(field, each, boost) for each in pairs]}}


def filtering(node: Node) -> Clause:
    """As `matching`, for a query that has only filters."""
    return matching(node, QueryAnalyzer(()))


def has_address(node: Node, url: str) -> bool:
    """As `filtering`, for a URL that has no page. It passes no filter but `site:`."""
    match node:
        case tree.Or(parts):
            return any(has_address(part, url) for part in parts)
        case tree.Not(part):
            return not has_address(part, url)
        case tree.Site(domain, path, port):
            is_there = domain in names.domains(url) and names.path(url).startswith(path)
            return is_there and port in (None, urls.port(url))
    return False


def _filter(node: tree.Filter) -> Clause:
    match node:
        case tree.Site(domain, path, port):
            clauses: list[Clause] = [{"term": {fields.DOMAINS: domain}}]
            clauses += [starting(fields.PATH, path)] if path else []
            clauses += [{"term": {fields.PORT: port}}] if port else []
            return {"bool": {"filter": clauses}}
        case tree.ExactHost(host):
            return {"term": {fields.HOST: host}}
        case tree.InLanguage(code):
            return {"term": {fields.LANGUAGE: code}}
        case tree.FileType(name):
            return {"term": {fields.FILETYPE: name}}
        case tree.After(day):
            return _dated(fields.MODIFIED, "gte", day)
        case tree.Before(day):
            return _dated(fields.MODIFIED, "lt", day)
        case tree.PublishedAfter(day):
            return _dated(fields.DATE, "gte", day)
        case tree.PublishedBefore(day):
            return _dated(fields.DATE, "lt", day)
        case tree.HasField():
            return _has_field(node)
    assert_never(node)


def _has_field(node: tree.HasField) -> Clause:
    if node.key:
        return {"prefix": {field_values.keywords_of(node.name): node.key}}
    if node.start is None and node.end is None:
        return {"exists": {"field": field_values.keywords_of(node.name)}}
    return {"range": {field_values.numbers_of(node.name): {"gte": node.start, "lt": node.end}}}


def _dated(field: str, comparison: str, day: date) -> Clause:
    return {"range": {field: {comparison: f"{day}T00:00:00Z"}}}
