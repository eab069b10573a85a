"""From a typed query to its tree. Whatever dangles is dropped, and what is open is closed.

group   = either { [AND] either }
either  = operand { OR operand }
operand = { NOT | - | intitle: } ( word | phrase | filter | "(" group ")" | allintitle: group )
"""

from collections import deque
from collections.abc import Iterable

from otsing.analysis.words import WORD
from otsing.search.limits import MAX_NESTING, MAX_WORDS, MIN_PREFIX, BadQuery, Fault
from otsing.search.syntax import tree
from otsing.search.syntax.tokens import Mark, Place, Text, Token, tokens
from otsing.search.syntax.tree import Node, Phrase, Prefix, Where, Word


def parse(query: str, *, unquote: bool = False) -> Node:
    """With `unquote`, phrases that have a capital operator in them lose their quotes."""
    node = _Parser(tokens(query, unquote=unquote)).query()
    if node is None:
        raise BadQuery(Fault.EMPTY_QUERY)
    terms = (leaf for leaf, _ in tree.leaves(node) if isinstance(leaf, tree.Term))
    if sum(len(term.text.split()) for term in terms) > MAX_WORDS:
        raise BadQuery(Fault.TOO_MANY_WORDS)
    return node


class _Parser:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self._tokens = deque(_without_stray_brackets(tokens))

    def query(self) -> Node | None:
        return self._group(Where.ANYWHERE, depth=0)

    def _group(self, where: Where, depth: int) -> Node | None:
        if depth > MAX_NESTING:
            raise BadQuery(Fault.TOO_NESTED)
        choices: list[list[Node]] = []
        after_or = False
        while self._tokens and self._tokens[0] is not Mark.CLOSE:
            if self._take(Mark.OR):
                after_or = True
            elif not self._take(Mark.AND) and (operand := self._operand(where, depth)):
                if after_or and choices:
                    choices[-1].append(operand)
                else:
                    choices.append([operand])
                after_or = False
        return tree.all_of(*(tree.any_of(*each) for each in choices)) if choices else None

    def _operand(self, where: Where, depth: int) -> Node | None:
        negated, node = False, None
        while self._tokens and self._tokens[0] not in (Mark.CLOSE, Mark.AND, Mark.OR):
            match token := self._tokens.popleft():
                case Mark.NOT:
                    negated = not negated
                    continue
                case Place(where, for_the_rest=False):
                    continue
                case Place(where):
                    node = self._group(where, depth + 1)
                case Mark():
                    node = self._group(where, depth + 1)
                    self._take(Mark.CLOSE)
                case Text():
                    node = _terms(token, where)
                case _:
                    node = token
            break
        return tree.negation(node) if node and negated else node

    def _take(self, mark: Mark) -> bool:
        if found := bool(self._tokens) and self._tokens[0] is mark:
            self._tokens.popleft()
        return found


def _without_stray_brackets(tokens: Iterable[Token]) -> Iterable[Token]:
    open_brackets = 0
    for token in tokens:
        if token is not Mark.CLOSE or open_brackets:
            open_brackets += (token is Mark.OPEN) - (token is Mark.CLOSE)
            yield token


def _terms(token: Text, where: Where) -> Node | None:
    found = _words(token.text.lower())
    if not found:
        return None
    if not token.quoted and token.text.rstrip(",.;?!").endswith("*"):
        return _starting(found, where)
    if token.quoted or len(found) > 1:
        return Phrase(" ".join(found), where)
    return Word(found[0], where)


def _words(text: str) -> list[str]:
    """The words as typed. In a script without spaces, that is each whole run."""
    found: list[str] = []
    end = None
    for word in WORD.finditer(text):
        found.append(found.pop() + word[0] if word.start() == end else word[0])
        end = word.end()
    return found


def _starting(found: list[str], where: Where) -> Node:
    *whole, start = found
    if len(start) < MIN_PREFIX:
        raise BadQuery(Fault.SHORT_PREFIX)
    prefix = Prefix(start, where)
    return tree.all_of(Phrase(" ".join(whole), where), prefix) if whole else prefix
