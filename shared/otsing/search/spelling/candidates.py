"""Asking the index which of a query's words are rare, and what they may stand for."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeVar

from otsing.analysis.words import fold, has_unspaced, words
from otsing.index import fields
from otsing.index.index import Json, PageIndex
from otsing.search.ranking.clauses import Clause, as_typed, either
from otsing.search.ranking.matching import matching
from otsing.search.spelling import typos
from otsing.search.syntax import tree
from otsing.search.syntax.tree import Node, Phrase, Word

MAX_SUSPECTS = 4  # in one query

_LENGTHS = range(3, 41)  # letters of a word that is checked
_TWO_EDITS_FROM = 5  # letters
# A word is rare if it is on at most so many pages, or on at most this share of them.
_RARE_PAGES, _RARE_SHARE = 4, 1e-4
_COUNTED = 2000  # matches are not counted further, so that a large index costs little more
_SUGGESTED = 20  # similar words asked for, from each field and for each number of edits
_COMPARED = 6  # of those, the likeliest are also counted beside the query's other words

_SEARCHED = (fields.TEXT_WORDS, fields.TITLE_WORDS)
_KATAKANA = re.compile("[ァ-ヺー]{4,20}")
_EXPLAINED_TERM = re.compile(rf"(?:{'|'.join(_SEARCHED)}):(\w+)")

Key = TypeVar("Key")


class Usage(NamedTuple):
    """How many pages have a word as it is written, within the query's filters."""

    pages: int
    together: int = 0  # with the query's two rarest other words
    adjacent: int | None = None  # beside a neighbour in the query; None if it has none
    found_as_typed: int = 0  # of a candidate's pages, those that the typed word finds too


@dataclass
class SuspectWord:
    """A word that may be mistyped, or two that may be one."""

    start: int  # its place among the query's words
    end: int
    typed: str  # folded. Of a run of Japanese, just the katakana word.
    listed: bool  # in a dictionary
    usage: Usage
    in_any_form: int = 0  # pages
    confirmed: bool = False  # pages use it in a way that they would not use a typo
    candidates: dict[str, Usage] = field(default_factory=dict)

    def overlaps(self, other: "SuspectWord") -> bool:
        return self.start < other.end and other.start < self.end


class CandidateFinder:
    """The three requests for one query. A later one is made only if there is still a suspect."""

    def __init__(self, index: PageIndex, node: Node, typed: Sequence[Word | Phrase]) -> None:
        self._index, self._analyzer = index, index.analyzer()
        self._node, self._typed = node, typed
        self._folded = [fold(word.text) for word in typed]
        self._in_any_form: dict[str, int] = {}
        self.index_size = 0

    def suspects(self) -> list[SuspectWord]:
        """Those that have a candidate, with the usage of each."""
        found = self._rare_words()
        self._add_candidates(found)
        found = [each for each in found if each.candidates]
        self._count_in_context(found)
        return found

    def replacement(self, suspect: SuspectWord, word: str) -> tuple[str, str]:
        """A suspect as the query's tree has it, and that text with a candidate in its place."""
        span = slice(suspect.start, suspect.end)
        corrected = " ".join(self._folded[span]).replace(suspect.typed, word)
        return " ".join(each.text for each in self._typed[span]), corrected

    def _rare_words(self) -> list[SuspectWord]:
        """The rare words, the rarest first, and the neighbours that pages also write as one."""
        places = [(at, part) for at, word in enumerate(self._folded) for part in _checked(word)]
        pairs = [(at, *pair) for at, pair in enumerate(pairwise(self._folded)) if _may_join(*pair)]
        if not places and not pairs:
            return []
        # Most queries have no rare word, so each content word gets only the count that decides.
        content = set(self._analyzer.content_words(self._folded) or self._folded)
        asked = [(at, word) for at, word in places if self._folded[at] in content]
        listed = {word for _, word in asked if self._analyzer.is_listed(word)}
        questions = {
            word: _count(self._any_form(word) if word in listed else _written(word))
            for _, word in asked
        }
        questions["/all"] = {"size": 0, "track_total_hits": int(_COUNTED / 2 / _RARE_SHARE)}
        joins = {a + b: _written(a + b) for _, a, b in pairs}
        if joins:
            questions["/joined"] = _count_each(either([*joins.values()]), joins)
        answers = self._ask(questions)
        as_one = _counts(answers.pop("/joined", {}))
        pages = {key: _total(answer) for key, answer in answers.items()}
        self.index_size = pages["/all"]
        self._in_any_form = {word: pages.get(word, _COUNTED) for _, word in places}

        rare = max(_RARE_PAGES, _RARE_SHARE * self.index_size)
        found = [
            SuspectWord(at, at + 1, word, word in listed, Usage(pages[word]))
            for at, word in asked
            if pages[word] <= rare
        ]
        found.sort(key=lambda each: (each.listed, each.usage.pages))
        absent = {each.start for each in found if not each.usage.pages}
        for at, first, second in pairs:
            if joined := as_one.get(first + second):
                are_words = absent.isdisjoint((at, at + 1))
                found.append(SuspectWord(at, at + 2, f"{first} {second}", are_words, Usage(0)))
                found[-1].candidates[first + second] = Usage(joined)
        return found[:MAX_SUSPECTS]

    def _add_candidates(self, suspects: Sequence[SuspectWord]) -> None:
        questions = {}
        for at, suspect in enumerate(suspects):
            word = suspect.typed
            if " " in word:
                questions[at, "confirmed"] = _count(_written(word))
                continue
            questions[at, "any form"] = _count(self._any_form(word))
            if not has_unspaced(word):
                questions[at, "similar"] = _similar(word)
            if guesses := {guess: _written(guess) for guess in _guesses(word)}:
                questions[at, "guesses"] = _count_each(either([*guesses.values()]), guesses)
            if suspect.usage.pages:
                confirming = _written(word) if suspect.listed else _deliberate(word)
                questions[at, "confirmed"] = _count(confirming)
        for (at, kind), answer in self._ask(questions).items():
            if kind == "confirmed":
                suspects[at].confirmed = _total(answer) > 0
            elif kind == "any form":
                suspects[at].in_any_form = self._in_any_form[suspects[at].typed] = _total(answer)
            else:
                found = _counts(answer) if kind == "guesses" else _similar_in(answer)
                suspects[at].candidates |= {word: Usage(n) for word, n in found.items() if n}
        for suspect in suspects:
            suspect.candidates = _likeliest(suspect.typed, suspect.candidates)

    def _count_in_context(self, suspects: Sequence[SuspectWord]) -> None:
        answers = self._ask(dict(enumerate(map(self._in_context, suspects))))
        for at, suspect in enumerate(suspects):
            pages = _counts(answers[at])
            suspect.usage = _usage(suspect.typed, pages)
            suspect.candidates = {word: _usage(word, pages) for word in suspect.candidates}

    def _in_context(self, suspect: SuspectWord) -> Json:
        """The search that counts each field of `Usage`, for the suspect and its candidates."""
        parts = self._node.parts if isinstance(self._node, tree.And) else ()
        filters = [self._matching(part) for part in parts if not tree.wanted_terms(part)]
        own = self._folded[suspect.start : suspect.end]
        others = [word for word, pages in self._in_any_form.items() if pages and word not in own]
        # The two rarest say most about the subject, and no page may have all of a long query.
        rarest = sorted(others, key=self._in_any_form.__getitem__)[:2]
        context = [*filters, *(self._matching(Word(word)) for word in rarest)]
        before, after = self._folded[: suspect.start][-1:], self._folded[suspect.end :][:1]
        typed = self._matching(tree.all_of(*self._typed[suspect.start : suspect.end]))

        readings = {word: _written(word) for word in (suspect.typed, *suspect.candidates)}
        counted = {}
        for word, clause in readings.items():
            counted[f"{word}/pages"] = clause
            counted[f"{word}/found_as_typed"] = _all(clause, typed)
            if context:
                counted[f"{word}/together"] = _all(clause, *context)
            if beside := [*(f"{a} {word}" for a in before), *(f"{word} {b}" for b in after)]:
                counted[f"{word}/adjacent"] = either(list(map(_written, beside)))
        return _count_each(_all(either([*readings.values()]), *filters), counted)

    def _matching(self, node: Node) -> Clause:
        return matching(node, self._analyzer)

    def _any_form(self, word: str) -> Clause:
        return either([self._matching(Word(word)), _written(word)])

    def _ask(self, questions: Mapping[Key, Json]) -> dict[Key, Json]:
        searches = [(self._index.pages, question) for question in questions.values()]
        return dict(zip(questions, self._index.msearch(searches) if searches else [], strict=True))


def _checked(word: str) -> list[str]:
    """The parts of a word whose spelling is checked: all of it, or the katakana words in it."""
    if has_unspaced(word):
        return _KATAKANA.findall(word)
    letters = sum(not each.isdigit() for each in word)
    return [word] if letters in _LENGTHS else []


def _may_join(first: str, second: str) -> bool:
    joined = first + second
    return not has_unspaced(joined) and not _digits(joined) and len(joined) in _LENGTHS


def _guesses(word: str) -> list[str]:
    """Candidates that the term suggester cannot give."""
    if has_unspaced(word):
        return sorted(set(typos.kana_edits(word)) - {word})
    splits = [f"{word[:at]} {word[at:]}" for at in range(2, len(word) - 1)]
    return [each for each in (*splits, typos.in_other_layout(word)) if each != word]


def _likeliest(typed: str, candidates: Mapping[str, Usage]) -> dict[str, Usage]:
    weights = {
        word: usage.pages * math.exp(-typos.cost(typed, word))
        for word, usage in candidates.items()
        # Another number is another thing, however alike it looks.
        if word != typed and _digits(word) == _digits(typed)
    }
    best = sorted(weights, key=lambda word: (-weights[word], word))[:_COMPARED]
    return {word: candidates[word] for word in best}


def _digits(word: str) -> list[str]:
    return re.findall(r"\d", word)


def _usage(word: str, pages: Mapping[str, int]) -> Usage:
    counted = (name for name in Usage._fields if f"{word}/{name}" in pages)
    return Usage(**{"pages": 0} | {name: pages[f"{word}/{name}"] for name in counted})


def _similar(word: str) -> Json:
    """A search for the words that are an edit or two away, or that differ in accents alone."""
    # Two edits are many times cheaper to look for if the first letter must be right.
    reaches = [(1, 0), (2, 1)] if len(word) >= _TWO_EDITS_FROM else [(1, 0)]
    common = {
        "suggest_mode": "always",
        "max_term_freq": 0.999,  # by default, a word on 1% of the pages gets no suggestions
        "min_word_length": _LENGTHS.start,
        "size": _SUGGESTED,
    }
    suggest = {
        f"{name} {edits}": {
            "text": word,
            "term": common | {"field": name, "max_edits": edits, "prefix_length": fixed},
        }
        for name in _SEARCHED
        for edits, fixed in reaches
    }
    # Any number of accents may be missing. Only a hit's explanation tells which term matched.
    pattern = {"value": typos.accent_pattern(word), "rewrite": f"top_terms_boost_{_COMPARED}"}
    query = {
        "should": [{"regexp": {name: pattern}} for name in _SEARCHED],
        "must_not": _written(word),
    }
    hits = {"size": 3, "explain": True, "stored_fields": "_none_", "track_total_hits": _COUNTED}
    return {"suggest": suggest, "query": {"bool": query}, **hits}


def _similar_in(answer: Json) -> dict[str, int]:
    explained = " ".join(str(hit["_explanation"]) for hit in answer["hits"]["hits"])
    found = dict.fromkeys(_EXPLAINED_TERM.findall(explained), _total(answer))
    entries = (entry for each in answer.get("suggest", {}).values() for entry in each)
    options = [option for entry in entries for option in entry["options"]]
    options.sort(key=lambda option: option["freq"])  # of a word's two counts, the greater stays
    return found | {option["text"]: option["freq"] for option in options}


def _deliberate(word: str) -> Clause:
    """Pages that have a word in their title or a heading, or twice."""
    said = words(word)
    twice = {"match": {"query": " ".join(said * 2), "mode": "ordered"}}
    prominent = [as_typed(name, said) for name in (fields.TITLE_WORDS, fields.HEADING_WORDS)]
    return either([*prominent, {"intervals": {fields.TEXT_WORDS: twice}}])


def _written(text: str) -> Clause:
    return either([as_typed(name, words(text)) for name in _SEARCHED])


def _all(*clauses: Clause) -> Clause:
    return {"bool": {"filter": clauses}}


def _count(query: Clause) -> Json:
    return {"query": query, "size": 0, "track_total_hits": _COUNTED}


def _count_each(query: Clause, clauses: Mapping[str, Clause]) -> Json:
    """A search that counts the pages of each clause, among the first that match `query`."""
    counts = {"each": {"filters": {"filters": clauses}}}
    return {"query": query, "size": 0, "terminate_after": _COUNTED, "aggs": counts}


def _total(answer: Json) -> int:
    return int(answer["hits"]["total"]["value"])


def _counts(answer: Json) -> dict[str, int]:
    buckets = answer.get("aggregations", {}).get("each", {}).get("buckets", {})
    return {name: bucket["doc_count"] for name, bucket in buckets.items()}
