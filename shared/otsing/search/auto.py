"""`match=auto`: how far to depart from the typed query so that it finds what was meant.

A question is searched by its content words, and most of them suffice. If a query then finds
little, its spelling is corrected, and after that fewer and fewer of its words are needed.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from otsing.analysis.query import QueryAnalyzer, query_words
from otsing.search.answer import Rewrite, RewriteKind
from otsing.search.matches import Matches
from otsing.search.ranking.query import Criteria, conjuncts, plain_parts
from otsing.search.request import Match
from otsing.search.spelling import Correction
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed
from otsing.search.syntax.tree import Node

FEW = 5  # matches; with fewer, the query may be misspelt or ask too much

_LONG = 6  # plain words from which a query is no longer keywords; one fewer with a function word
_UNDO = {"match": Match.ALL.value}


Find = Callable[[Criteria], Matches]
Correct = Callable[[Node], Correction | None]


@dataclass(frozen=True)
class Reading:
    """One way to search for a typed query."""

    text: str  # the query, after any correction
    criteria: Criteria
    code: str | None = None  # the query with its pasted code as text, if it had any
    corrected: bool = False
    is_question: bool = False  # or a long query
    widened: bool = False  # it needs fewer words than at first


def first_reading(text: str, analyzer: QueryAnalyzer, *, is_code: bool = False) -> Reading:
    node = parse(text)
    reading = Reading(text, Criteria.of(node, Match.ALL, analyzer), code=text if is_code else None)
    plain, function_words = plain_parts(node), _function_words(reading.criteria)
    has_content = len(function_words) < len(plain)
    is_question = has_content and (
        len(function_words) >= 2
        or len(plain) + len(function_words) >= _LONG
        or (len(plain) > 1 and text.rstrip().endswith(("?", "？")))
    )
    if not is_question:
        return reading
    criteria = _needing(_without(reading.criteria, function_words), _most)
    return replace(reading, criteria=criteria, is_question=True)


def best_reading(reading: Reading, find: Find, correct: Correct) -> Reading:
    """The reading that departs least from `reading` and has good matches, if any has."""
    if not reading.is_question and find(reading.criteria).total >= FEW:
        return reading
    # A question's other words hide a mistake, so it is checked whatever it finds.
    correction = correct(reading.criteria.node)
    if correction and correction.sure:
        corrected = _widened(_corrected(reading, correction), find)
        if find(corrected.criteria).total:
            return corrected
    widened = _widened(reading, find)
    if correction and not find(widened.criteria).total:  # a doubtful guess is better than nothing
        corrected = _widened(_corrected(reading, correction), find)
        if find(corrected.criteria).total:
            return corrected
    return widened


def widest(reading: Reading) -> Criteria:
    """If these criteria match a page, `best_reading` finds something."""
    return [reading.criteria, *_wider(reading.criteria)][-1]


def rewrites(reading: Reading, missing: Sequence[Sequence[str]]) -> list[Rewrite]:
    """What `reading` did to the query. `missing` has the words that each shown result lacks."""
    searched = as_typed(reading.criteria.node)
    lacking = list(dict.fromkeys(word for each in missing for word in each))
    absent = [word for word in lacking if all(word in each for each in missing)]
    said = f" Missing: {', '.join(absent)}." if absent else ""
    found = []

    def add(kind: RewriteKind, query: str, notice: str, absent: Sequence[str] = ()) -> None:
        found.append(Rewrite(kind=kind, notice=notice, query=query, missing=[*absent], undo=_UNDO))

    if reading.code:
        add(RewriteKind.CODE, reading.code, "The query was read as code, and not as operators.")
    if reading.corrected:
        add(RewriteKind.CORRECTED, reading.text, f"Showing results for “{reading.text}”.")
    if reading.widened:
        if not absent and lacking:
            said = f" Missing from some: {', '.join(lacking)}."
        notice = f"Too few pages have all of the words, so some may be left out.{said}"
        add(RewriteKind.DROPPED, searched, notice, absent)
    elif reading.is_question:
        notice = f"Searched for pages with most of the main words: {searched}.{said}"
        add(RewriteKind.CONTENT_WORDS, searched, notice, absent)
    return found


def _corrected(reading: Reading, correction: Correction) -> Reading:
    corrected = first_reading(correction.rewrite(reading.text), reading.criteria.analyzer)
    return replace(corrected, code=reading.code, corrected=True)


def _widened(reading: Reading, find: Find) -> Reading:
    """Needs fewer words for as long as few pages match, and a page that does not would be best."""
    for wider in _wider(reading.criteria):
        found = find(reading.criteria)
        if found.total >= FEW:
            break
        more = find(wider).hits
        if more and more[0].url not in {hit.url for hit in found.hits}:
            reading = replace(reading, criteria=wider, widened=True)
    return reading


def _wider(criteria: Criteria) -> Iterator[Criteria]:
    """Ever wider criteria: the content words, most of them, any of them, and a phrase alone."""
    function_words = _function_words(criteria)
    content = criteria
    if len(function_words) < len(plain_parts(criteria.node)):
        content = _without(criteria, function_words)
    loosest = replace(content, needed=Criteria.of(content.node, Match.ANY, content.analyzer).needed)
    steps = [content, _needing(content, _most), _needing(content, lambda count: 1), loosest]
    size = _size(criteria)
    for step in steps:
        if _size(step) < size:
            size = _size(step)
            yield step


def _size(criteria: Criteria) -> tuple[int, int]:
    plain = len(plain_parts(criteria.node))
    return plain if criteria.needed is None else min(criteria.needed, plain), plain


def _most(count: int) -> int:
    return (count + 1) // 2


def _needing(criteria: Criteria, share: Callable[[int], int]) -> Criteria:
    return replace(criteria, needed=share(len(plain_parts(criteria.node))))


def _function_words(criteria: Criteria) -> list[Node]:
    said = [word for term in criteria.terms for word in query_words(term.text)]
    content = set(criteria.analyzer.content_words(said))
    return [
        part
        for part in plain_parts(criteria.node)
        if isinstance(part, tree.Word) and content.isdisjoint(query_words(part.text))
    ]


def _without(criteria: Criteria, dropped: Sequence[Node]) -> Criteria:
    """The dropped words are no longer needed. They are still scored, above all in a phrase."""
    kept = [part for part in conjuncts(criteria.node) if part not in dropped]
    return replace(criteria, node=tree.all_of(*kept))
