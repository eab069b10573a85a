"""Suggestions for a query that is being typed: its last word completed, or a word to follow it.

They are read from a few of the pages that match what has been typed, and each is checked to match.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from otsing.analysis.words import WORD, fold, is_unspaced, words
from otsing.index import fields, texts
from otsing.index.index import Json, PageIndex
from otsing.search import matches
from otsing.search.limits import MIN_PREFIX, BadQuery
from otsing.search.ranking.clauses import Clause, as_typed, starting
from otsing.search.ranking.matching import matching
from otsing.search.snapshot import Snapshot
from otsing.search.syntax import tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tokens import with_letters
from otsing.search.syntax.tree import And, Node, Phrase, Where, Word

MAX_SUGGESTIONS = 8

_TITLES_READ, _TEXTS_READ = 100, 10
_PAGES_CONSIDERED = 5000  # the pages to read are those of the highest rank among so many matches
_PLACES_READ = 200  # on one page
_FIRST_WORDS = 20  # of a text, offered after those that follow the typed word
_NEXT_WORDS_CONSIDERED = 60
_EXPANSIONS = 1000  # words that the last part of a name such as pg_du is compared with
_LONGEST = 80  # characters of a suggested word or name

_LAST_TOKEN = re.compile(r"(?:^|(?<=\s))(?:\(|(?:all)?in[a-z]+:)*(\S*?)\**$", re.IGNORECASE)
_OPEN_OPERATOR = re.compile(r"(?:\bOR|\bNOT|:)\s+$")
_NAME = re.compile(rf"(?:{WORD.pattern})(?:_+(?:{WORD.pattern}))*")

Reader = Callable[[str], Iterable[str]]  # from a page's lower-case text to the words that it offers


def suggest(
    index: Any, text: str, *, audiences: frozenset[str] = frozenset(), section: str | None = None
) -> list[str]:
    """Whole queries, the likeliest first. Unfinished syntax gets none."""
    index = index.view(audiences) if isinstance(index, Snapshot) else index.visible_to(audiences)
    try:
        node = parse(text.rstrip("*"))
    except BadQuery:
        return []
    offered = _next_words if text[-1].isspace() else _completions
    queries = {}
    for query in offered(index, text.lstrip(), node)[:MAX_SUGGESTIONS]:
        with suppress(BadQuery):  # one more word may pass a limit
            queries[query] = matching(parse(query), index.analyzer())
    found = matches.exist(index, [*queries.values()]) if queries else []
    return [query for query, finds in zip(queries, found, strict=True) if finds]


def _completions(index: PageIndex, text: str, node: Node) -> list[str]:
    *before, last = node.parts if isinstance(node, And) else [node]
    token = _LAST_TOKEN.search(text)
    if not token or not isinstance(last, Word | Phrase):
        return []
    start = with_letters(token[1]).lower()
    said = words(start)
    if len(start) < MIN_PREFIX or not WORD.match(start) or said != words(last.text):
        return []
    if is_unspaced(said[-1]):  # nothing tells where such a word ends
        return []
    context = [matching(part, index.analyzer()) for part in before]
    titles, bodies = _pages(index, context, partial(_begun, start), last.where)
    found = _tally([*titles, *bodies], partial(_completed, start))
    return [text[: token.start(1)] + each for each in _commonest(found)]


def _begun(start: str, field: str) -> Clause:
    """The pages that may have a word or a name that starts so."""
    said = words(start)
    if not _unfinished(start):
        return as_typed(field, said)
    if len(said) == 1:
        return starting(field, said[0])
    return {
        "match_phrase_prefix": {field: {"query": " ".join(said), "max_expansions": _EXPANSIONS}}
    }


def _completed(start: str, text: str) -> Iterator[str]:
    """`start` as the text goes on: to the end of a word, or of a name joined by underscores."""
    finished = len(start) - len(_unfinished(start))
    for at in _places(start, text):
        if rest := _NAME.match(text, at + finished):
            yield text[at : rest.end()]


def _unfinished(start: str) -> str:
    """The word that is being typed: "pa" of "os.pa", and none of "os."."""
    *_, last = WORD.finditer(start)
    return last[0] if last.end() == len(start) else ""


def _next_words(index: PageIndex, text: str, node: Node) -> list[str]:
    """Words that follow the last one on the pages that match, and then others of those pages."""
    terms = tree.wanted_terms(node)
    if not terms or not (said := words(terms[-1].text)) or _OPEN_OPERATOR.search(text):
        return []
    typed = {word for term in terms for word in words(term.text)}
    last, analyzer = terms[-1].text.split()[-1], index.analyzer()

    def following(page: str) -> Iterator[str]:
        places = _places(f"{last} ", page)
        return (name[0] for at in places if (name := _NAME.match(page, at + len(last) + 1)))

    context = [matching(node, analyzer)]
    titles, bodies = _pages(index, context, partial(as_typed, words=said[-1:]), Where.ANYWHERE)
    nearest = _commonest(_tally([*titles, *bodies], following))
    others = _commonest(_tally([*titles, *bodies], _first_words))  # it may always end a sentence
    new = (name for name in dict.fromkeys(nearest + others) if not typed.issuperset(words(name)))
    offered = list(islice(filter(_is_substantial, new), _NEXT_WORDS_CONSIDERED))
    # Taken together, these words tell the language whose function words are left out.
    content = set(analyzer.content_words([*typed, *map(fold, offered)]))
    return [text + name for name in offered if fold(name) in content]


def _is_substantial(name: str) -> bool:
    return len(name) > 2 and not name.isdigit() and not is_unspaced(name)


def _first_words(text: str) -> Iterator[str]:
    return (name[0] for name in islice(_NAME.finditer(text), _FIRST_WORDS))


def _pages(
    index: PageIndex, context: list[Clause], having: Callable[[str], Clause], where: Where
) -> tuple[list[str], list[str]]:
    """Some titles and some texts, each of a page in `context` and matching `having(its field)`."""

    def question(place: Where, field: str, read: Iterable[str], size: int) -> tuple[str, Json]:
        wanted = having(field) if where in (place, Where.ANYWHERE) else {"match_none": {}}
        return index.pages, {
            "query": {"bool": {"filter": [*context, wanted]}},
            "sort": {fields.RANK: "desc"},
            "size": size,
            "terminate_after": _PAGES_CONSIDERED,
            "track_total_hits": False,
            "_source": list(read),
        }

    questions = [
        question(Where.TITLE, fields.TITLE_WORDS, [fields.TITLE], _TITLES_READ),
        question(Where.TEXT, fields.TEXT_WORDS, texts.FIELDS, _TEXTS_READ),
    ]
    titled, others = (
        [hit["_source"] for hit in each["hits"]["hits"]] for each in index.msearch(questions)
    )
    return [page[fields.TITLE] for page in titled], [texts.of(page).main for page in others]


def _tally(pages: Iterable[str], reader: Reader) -> Counter[str]:
    return Counter(
        word for page in pages for word in set(reader(page.lower())) if len(word) <= _LONGEST
    )


def _commonest(pages: Counter[str]) -> list[str]:
    return sorted(pages, key=lambda word: (-pages[word], len(word), word))


def _places(start: str, text: str) -> Iterator[int]:
    """Where a word of the text starts so."""
    found = re.finditer(rf"{re.escape(start)}(?<![^\W_].{{{len(start)}}})", text)
    return (each.start() for each in islice(found, _PLACES_READ))
