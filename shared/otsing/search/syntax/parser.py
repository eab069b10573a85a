"""From a typed query to its tree. Whatever dangles is dropped, and what is open is closed.

group   = either { [AND] either }
either  = operand { OR operand }
operand = { NOT | - | intitle: } ( word | phrase | filter | "(" group ")" | allintitle: group )
"""

import re
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from otsing.analysis import segmentation, variants
from otsing.analysis.query import runs
from otsing.analysis.words import UNSPACED, WORD, has_unspaced
from otsing.search.limits import MAX_NESTING, MAX_WORDS, MIN_PREFIX, BadQuery, Fault
from otsing.search.syntax import tree
from otsing.search.syntax.tokens import Keyword, Place, Text, Token, tokens
from otsing.search.syntax.tree import Node, Phrase, Prefix, Where, Word

_UNSPACED_RUN = re.compile(f"((?:[{UNSPACED}][\u3099\u309a\uff9e\uff9f]?)+)")


def parse(query: str, *, unquote: bool = False) -> Node:
    """With `unquote`, phrases that have a capital operator in them lose their quotes."""
    typed = list(tokens(query, unquote=unquote))
    node = _Parser(typed, _terms).query()
    if _word_count(node) > MAX_WORDS:  # a long paste of Chinese is looked for as it stands
        node = _Parser(typed, partial(_terms, cut=False)).query()
    elif not _word_count(node):  # beside words, an arrow or a € is only punctuation
        node = _Parser(typed, _symbols).query()
    if node is None:
        raise BadQuery(Fault.EMPTY_QUERY)
    if _word_count(node) > MAX_WORDS:
        raise BadQuery(Fault.TOO_MANY_WORDS)
    return node


def _word_count(node: Node | None) -> int:
    leaves = tree.leaves(node) if node else ()
    return sum(len(leaf.text.split()) for leaf, _ in leaves if isinstance(leaf, tree.Term))


class _Parser:
    def __init__(
        self, tokens: Iterable[Token], read_text: Callable[[Text, Where], Node | None]
    ) -> None:
        self._tokens = deque(_without_stray_brackets(tokens))
        self._read_text = read_text

    def query(self) -> Node | None:
        return self._group(Where.ANYWHERE, depth=0)

    def _group(self, where: Where, depth: int) -> Node | None:
        if depth > MAX_NESTING:
            raise BadQuery(Fault.TOO_NESTED)
        choices: list[list[Node]] = []
        after_or = False
        while self._tokens and self._tokens[0] is not Keyword.CLOSE:
            if self._take(Keyword.OR):
                after_or = True
            elif not self._take(Keyword.AND) and (operand := self._operand(where, depth)):
                if after_or and choices:
                    choices[-1].append(operand)
                else:
                    choices.append([operand])
                after_or = False
        return tree.all_of(*(tree.any_of(*each) for each in choices)) if choices else None

    def _operand(self, where: Where, depth: int) -> Node | None:
        negated, node = False, None
        while self._tokens and self._tokens[0] not in (Keyword.CLOSE, Keyword.AND, Keyword.OR):
            match token := self._tokens.popleft():
                case Keyword.NOT:
                    negated = not negated
                    continue
                case Place(where, for_the_rest=False):
                    continue
                case Place(where):
                    node = self._group(where, depth + 1)
                case Keyword():
                    node = self._group(where, depth + 1)
                    self._take(Keyword.CLOSE)
                case Text():
                    node = self._read_text(token, where)
                case _:
                    node = token
            break
        return tree.negation(node) if node and negated else node

    def _take(self, mark: Keyword) -> bool:
        if found := bool(self._tokens) and self._tokens[0] is mark:
            self._tokens.popleft()
        return found


def _without_stray_brackets(tokens: Iterable[Token]) -> Iterable[Token]:
    open_brackets = 0
    for token in tokens:
        if token is not Keyword.CLOSE or open_brackets:
            open_brackets += (token is Keyword.OPEN) - (token is Keyword.CLOSE)
            yield token


def _terms(token: Text, where: Where, *, cut: bool = True) -> Node | None:
    bare = token.text.strip().rstrip(",.;")
    for sign in (bare, bare.rstrip(",.;?!")):
        if variants.is_sign(sign) and not variants.SYMBOL.match(sign):
            return Word(sign.lower(), where)
    parts = _words(token, where, cut)
    parts += [Word(each, where) for each in dict.fromkeys(variants.EMOJI.findall(token.text))]
    return tree.all_of(*parts) if parts else None


def _symbols(token: Text, where: Where) -> Node | None:
    found = [Word(each, where) for each in variants.SYMBOL.findall(token.text)]
    return tree.all_of(*found) if found else None


def _words(token: Text, where: Where, cut: bool) -> list[Node]:
    if not (found := runs(token.text.lower())):
        return []
    if token.quoted:
        return [Phrase(" ".join(found), where)]
    if token.text.rstrip(",.;?!").endswith("*"):
        return [_starting(found, where)]
    if cut and has_unspaced(token.text):
        # Such a script has no space after its punctuation either, so that makes no phrase.
        pieces = (piece for each in _UNSPACED_RUN.split(token.text) for piece in _cut(each, where))
        parts = list(pieces)
        return [each for each in parts if not _is_particle(each)] or parts
    typed = _as_written(token.text)
    written = variants.CLITIC.sub("", typed)
    if not (found := runs(written.lower())):
        return []
    return [(Phrase if len(found) > 1 else Word)(" ".join(found), where, written, typed)]


def _cut(text: str, where: Where) -> list[Node]:
    if not has_unspaced(text):
        return _words(Text(text.rstrip("*,.;?!")), where, cut=False)
    return [Word(word, where) for word in segmentation.content_words(text)]


def _is_particle(node: Node) -> bool:
    return isinstance(node, Word) and segmentation.is_function_word(node.text)


def _as_written(text: str) -> str:
    """From the first word, with the sign that begins an option or a variable, to the last."""
    found = list(WORD.finditer(text))
    if not found:
        return text
    sigil = variants.SIGIL.search(text)
    return text[min(found[0].start(), sigil.start() if sigil else len(text)) : found[-1].end()]


def _starting(found: list[str], where: Where) -> Node:
    *whole, start = found
    if len(start) < MIN_PREFIX:
        raise BadQuery(Fault.SHORT_PREFIX)
    prefix = Prefix(start, where)
    return tree.all_of(Phrase(" ".join(whole), where), prefix) if whole else prefix
