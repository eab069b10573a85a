"""Wider searches to offer when one finds nothing."""

from typing import NamedTuple

from otsing.search.request import Match, Request
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed

_OTHER_FILTERS = (tree.Language, tree.FileType, tree.After, tree.Before)


class RecoveryLink(NamedTuple):
    name: str  # of its text
    changes: dict[str, str]  # to the parameters


def recovery_links(request: Request) -> list[RecoveryLink]:
    query = parse(request.q)
    parts = list(query.parts) if isinstance(query, tree.And) else [query]
    links = []
    if request.matching is Match.ALL and sum(isinstance(part, tree.Word) for part in parts) > 1:
        links.append(RecoveryLink("any_word", {"match": Match.ANY}))
    wider = {
        "all_sites": [part for part in parts if not _is_only(part, tree.Site)],
        "no_filters": [part for part in parts if not _is_only(part, _OTHER_FILTERS)],
        "no_quotes": [word for part in parts for word in _unquoted(part)],
    }
    for name, kept in wider.items():
        if kept and kept != parts and tree.wanted_terms(tree.all_of(*kept)):
            links.append(RecoveryLink(name, {"q": as_typed(tree.all_of(*kept))}))
    return links


def _is_only(node: tree.Node, kinds: type | tuple[type, ...]) -> bool:
    return all(isinstance(leaf, kinds) for leaf, _ in tree.leaves(node))


def _unquoted(node: tree.Node) -> list[tree.Node]:
    if isinstance(node, tree.Phrase):
        return [tree.Word(word, node.where) for word in node.text.split()]
    return [node]
