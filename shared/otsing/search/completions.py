"""A query that is being typed: its unfinished last word, and the ways in which it may go on.

Completions are read from the results that have every word, so each of them finds something.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from otsing.analysis import variants
from otsing.analysis.words import WORD, fold, is_unspaced, words
from otsing.search.answer import Result
from otsing.search.criteria import Criteria
from otsing.search.limits import MAX_WORDS, MIN_PREFIX, BadQuery
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tokens import with_letters
from otsing.search.syntax.tree import And, Node, Or, Phrase, Where, Word

MAX_COMPLETIONS = 8

_IN_TITLE = 2  # what a word counts for there, where one in a snippet counts 1
_LONGEST = 80  # characters of a suggested word or name
_LAST_TOKEN = re.compile(r"(?:^|(?<=\s))(?:\(|(?:all)?in[a-z]+:)*(\S*)$", re.IGNORECASE)
_NAME = re.compile(rf"(?:{WORD.pattern})(?:_+(?:{WORD.pattern}))*")

Reader = Callable[[str], Iterator[str]]  # from a lower-case text to the words that it offers


def with_last_unfinished(node: Node, text: str) -> Node:
    """The query's tree, with its last word as a beginning if the visitor may be typing it."""
    last = _last_term(node, text)
    if not last or not text[-1].isalnum():
        return node

    def marked(part: Node) -> Node:
        if isinstance(part, And | Or):
            return type(part)((*part.parts[:-1], marked(part.parts[-1])))
        return replace(last, is_unfinished=True)

    return marked(node)


def of(query: str, criteria: Criteria, results: Sequence[Result]) -> list[str]:
    """Whole queries, the likeliest first: the last word finished, or after a space one more."""
    text = query.lstrip()
    if not (text and (last := _last_term(parse(text), text.rstrip()))):
        return []
    token = with_letters(_token(text.rstrip())).lower()
    if text[-1].isspace():
        offered = _commonest(results, last.where, partial(_following, token))
        offered = [x for x in offered if len(x) > 2 and not x.isdigit() and not is_unspaced(x)]
        # Taken together, these words tell the language whose function words are left out.
        content = set(criteria.analyzer.content_words([*criteria.words, *map(fold, offered)]))
        offered = [name for name in offered if fold(name) in content.difference(criteria.words)]
    elif len(token) >= MIN_PREFIX or len(criteria.terms) > 1:
        offered = _commonest(results, last.where, partial(_completed, token))
        text = text.removesuffix(_token(text))
    else:
        return []
    return [text + name for name in offered[:MAX_COMPLETIONS] if _is_allowed(text + name)]


def _token(text: str) -> str:
    return found[1] if (found := _LAST_TOKEN.search(text)) else ""


def _last_term(node: Node, text: str) -> Word | Phrase | None:
    """The plain word or name that ends the text, if one does and it is wanted."""
    while isinstance(node, And | Or):
        node = node.parts[-1]
    if not (isinstance(node, Word) or (isinstance(node, Phrase) and node.written)):
        return None
    token = with_letters(_token(text))
    said = words(token)
    is_typed = said and said == words(node.text) and WORD.match(token) and token[-1] not in ')"'
    # Nothing tells where a word of a script without spaces ends.
    return node if is_typed and not is_unspaced(said[-1]) and not variants.is_sign(token) else None


def _commonest(results: Sequence[Result], where: Where, reader: Reader) -> list[str]:
    found: Counter[str] = Counter()
    for result in results:
        if result.missing or result.pinned:
            continue
        if where in (Where.ANYWHERE, Where.TITLE) and result.title != result.url:
            found.update(dict.fromkeys(reader(result.title.lower()), _IN_TITLE))
        if where is Where.ANYWHERE:
            found.update(set(reader(result.snippet.lower())))
    names = (name for name in found if len(name) <= _LONGEST)
    return sorted(names, key=lambda name: (-found[name], len(name), name))


def _completed(start: str, text: str) -> Iterator[str]:
    """`start` as the text goes on: to the end of a word, or of a name joined by underscores."""
    for at in _places(start, text):
        *_, last = WORD.finditer(start)  # "pa" of "os.pa" is being typed, and nothing of "os."
        finished = last.start() if last.end() == len(start) else len(start)
        if rest := _NAME.match(text, at + finished):
            yield text[at : rest.end()]


def _following(word: str, text: str) -> Iterator[str]:
    places = _places(f"{word} ", text)
    return (name[0] for at in places if (name := _NAME.match(text, at + len(word) + 1)))


def _places(start: str, text: str) -> Iterator[int]:
    """Where a word of the text starts so."""
    at = text.find(start)
    while at >= 0:
        if not text[at - 1 : at].isalnum():
            yield at
        at = text.find(start, at + 1)


def _is_allowed(query: str) -> bool:
    """One more word may pass a limit."""
    if len(query) <= MAX_WORDS:
        return True
    with suppress(BadQuery):
        return bool(tree.wanted_terms(parse(query)))
    return False
