"""A query with some of its words replaced, as a tree and as the text that the visitor typed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from otsing.analysis.variants import is_sign
from otsing.analysis.words import WORD
from otsing.search.limits import BadQuery
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed
from otsing.search.syntax.tree import Node, Phrase, Prefix, Word


@dataclass(frozen=True)
class Correction:
    node: Node  # the corrected query, which is not yet known to find anything
    sure: bool  # if not, a typed word may well be meant, and this is only fit to be suggested
    replacements: Mapping[str, str]  # either side may be two words

    def rewrite(self, query: str) -> str:
        """The typed query with the replacements, keeping its punctuation: `pg_dmup`, `pg_dump`."""
        node = parse(query)
        meant, own = replaced(node, self.replacements), {each.text for each in checked_words(node)}

        def lowered(found: re.Match[str]) -> str:
            """Capitals inside a name, as in sendPayment, tell where its words begin."""
            word = found[0]
            is_plain = word.lower() in own and (word.istitle() or word.isupper())
            return word.lower() if is_plain else word

        text = WORD.sub(lowered, unicodedata.normalize("NFC", query))
        for typed, better in self.replacements.items():
            text = re.sub(rf"(?i)(?<![^\W_]){re.escape(typed)}(?![^\W_])", better, text)
        with suppress(BadQuery):
            if parse(text) == meant:  # not if the word is also in a filter, or was typed as o~un
                return " ".join(text.split())
        return as_typed(meant)


def checked_words(node: Node) -> list[Word | Phrase]:
    """Each wanted word, in order. One from a phrase is a Phrase, since it has no other forms."""
    return [
        type(term)(word, is_unfinished=term.is_unfinished)
        for term in tree.wanted_terms(node)
        if not isinstance(term, Prefix)
        for word in term.text.split()
        if not is_sign(word)
    ]


def replaced(node: Node, replacements: Mapping[str, str]) -> Node:
    """The query with wanted words replaced. Two plain words may become one, and one two."""
    match node:
        case tree.Or(parts):
            return tree.any_of(*(replaced(part, replacements) for part in parts))
        case tree.And(parts):
            joined = _joined(parts, replacements)
            return tree.all_of(*(replaced(part, replacements) for part in joined))
        case Word(text, where) if text in replacements:
            return tree.all_of(*(Word(each, where) for each in replacements[text].split()))
        case Phrase(text, where):
            for typed, better in replacements.items():
                text = re.sub(rf"(?<!\S){re.escape(typed)}(?!\S)", better, text)
            return node if text == node.text else Phrase(text, where)
    return node


def _joined(parts: Iterable[Node], replacements: Mapping[str, str]) -> list[Node]:
    found: list[Node] = []
    for part in parts:
        match found[-1:], part:
            case [Word(first, where)], Word(second) if f"{first} {second}" in replacements:
                found[-1] = Word(replacements[f"{first} {second}"], where)
            case _:
                found.append(part)
    return found
