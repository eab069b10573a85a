"""Asking the index which of a query's words are rare, and what they may stand for."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

from otsing.analysis.words import fold, has_unspaced, words
from otsing.index import display, fields
from otsing.index.reader import Json
from otsing.index.view import IndexView
from otsing.search.hits import hits_in, reading, total_in
from otsing.search.ranking.clauses import Clause, as_typed, either
from otsing.search.ranking.matching import matching
from otsing.search.spelling import typos
from otsing.search.steps import Steps, ask, together
from otsing.search.syntax.tree import Phrase, Word

MAX_SUSPECTS = 4  # in one query
_MAX_CHECKED = 8

_LENGTHS = range(3, 41)  # letters of a word that is checked
_TWO_EDITS_FROM = 5  # letters
# A word is rare if it is on at most so many pages, or on at most this share of them.
_RARE_PAGES, _RARE_SHARE = 4, 1e-4
_COUNTED = 2000  # matches are not counted further, so that a large index costs little more
_SUGGESTED = 20  # similar words asked for, from each field and for each number of edits
_COMPARED = 6  # of those, the likeliest are also counted beside the query's other words

_SEARCHED = (fields.TEXT_WORDS, fields.TITLE_WORDS)
_KATAKANA = re.compile("[ァ-ヺー]{4,20}")


class Usage(NamedTuple):
    """How many pages have a word as it is written."""

    pages: int
    together: int = 0  # with the query's two longest other words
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
    """What the first step finds is counted beside the query's other words in the second.

    Those that only the second step finds, as for a listed word, are weighed by their pages alone.
    """

    def __init__(self, view: IndexView, typed: Sequence[Word | Phrase]) -> None:
        self._view, self._analyzer, self._typed = view, view.analyzer(), typed
        self._folded = [fold(word.text) for word in typed]
        self._rare = int(max(_RARE_PAGES, _RARE_SHARE * view.size))
        self._similar: dict[str, dict[str, int]] = {}  # by rare word, each with its pages

    @property
    def has_suspects(self) -> bool:
        return any(self._similar.values())

    def look_up_rare_words(self) -> Steps[None]:
        unlisted = [
            word
            for typed, word in zip(self._typed, self._folded, strict=True)
            if not typed.is_unfinished and _checked(word) == [word]
            if not has_unspaced(word) and not self._analyzer.is_listed(word)
        ]
        suggesters = {
            x: _suggesters(x, fields.TEXT_WORDS, _RARE_PAGES) for x in unlisted[:_MAX_CHECKED]
        }
        answers = yield from self._ask({x: {"suggest": each} for x, each in suggesters.items()})
        self._similar = {word: _suggested(answer) for word, answer in answers.items()}

    def suspects(self, *, only_known: bool) -> Steps[list[SuspectWord]]:
        """The rare words that have a candidate, and the neighbours that pages also write as one."""
        places = [
            (at, part)
            for at, word in enumerate(self._folded)
            for part in _checked(word)
            if word in self._content and (self._similar.get(part) or not only_known)
        ]
        places.sort(key=lambda place: self._analyzer.is_listed(place[1]))
        pairs = [(at, *pair) for at, pair in enumerate(pairwise(self._folded)) if _may_join(*pair)]
        single, joined = yield from together(
            together(*(self._word(*place) for place in places[:_MAX_CHECKED])),
            together(*(self._pair(*pair) for pair in ([] if only_known else pairs[:_MAX_CHECKED]))),
        )
        rare = sorted(filter(None, single), key=lambda each: (each.listed, each.usage.pages))
        absent = {each.start for each in rare if not each.usage.pages and not each.in_any_form}
        for pair in filter(None, joined):
            pair.listed = absent.isdisjoint((pair.start, pair.start + 1))
        return [each for each in (*rare, *joined) if each and each.candidates][:MAX_SUSPECTS]

    def replacement(self, suspect: SuspectWord, word: str) -> tuple[str, str]:
        """A suspect as the query's tree has it, and that text with a candidate in its place."""
        span = slice(suspect.start, suspect.end)
        corrected = " ".join(self._folded[span]).replace(suspect.typed, word)
        return " ".join(each.text for each in self._typed[span]), corrected

    @cached_property
    def _content(self) -> list[str]:
        return self._analyzer.content_words(self._folded) or self._folded

    def _word(self, at: int, word: str) -> Steps[SuspectWord | None]:
        """None unless it is rare."""
        suspect = SuspectWord(at, at + 1, word, self._analyzer.is_listed(word), Usage(0))
        known = _likeliest(word, {x: Usage(n) for x, n in self._similar.get(word, {}).items()})
        guesses = [] if suspect.listed else [x for x in _guesses(word) if x not in known]
        searches = {
            "any form": _count(either([matching(Word(word), self._analyzer), _written(word)])),
            "confirmed": _count(_written(word) if suspect.listed else _deliberate(word)),
        }
        if not has_unspaced(word):
            # Few words are in titles, so those would be looked through for every listed word.
            places = [] if known else [fields.TEXT_WORDS]
            places += [] if suspect.listed else [fields.TITLE_WORDS]
            suggesters = (_suggesters(word, field, self._rare).items() for field in places)
            searches["any form"]["suggest"] = dict(chain(*suggesters))
        if not suspect.listed:
            searches["usage"] = self._usage(suspect, [word, *known], guesses)
            searches["accented"] = _accented(word)
        answers = yield from self._ask(searches)

        suspect.in_any_form = total_in(answers["any form"])
        suspect.confirmed = total_in(answers["confirmed"]) > 0
        late = _suggested(answers["any form"])
        if suspect.listed:
            suspect.usage = Usage(total_in(answers["confirmed"]))
        else:
            counted = _counts(answers["usage"])
            suspect.usage = _usage(word, counted)
            suspect.candidates = {each: _usage(each, counted) for each in (*known, *guesses)}
            late |= _accented_in(answers["accented"], word)
        is_plain = isinstance(self._typed[at], Word)  # a phrase finds only what was typed
        for other in late.keys() - suspect.candidates.keys():
            is_found = self._analyzer.same_word(word, other) or typos.differ_in_accents(word, other)
            found = suspect.in_any_form - suspect.usage.pages if is_found and is_plain else 0
            suspect.candidates[other] = Usage(late[other], found_as_typed=found)
        suspect.candidates = _likeliest(word, suspect.candidates)
        pages = suspect.in_any_form if suspect.listed else suspect.usage.pages
        return suspect if pages <= self._rare else None

    def _pair(self, at: int, first: str, second: str) -> Steps[SuspectWord]:
        suspect = SuspectWord(at, at + 2, f"{first} {second}", True, Usage(0))
        search = self._usage(suspect, [suspect.typed, first + second], [])
        counted = _counts((yield from self._ask({"usage": search}))["usage"])
        suspect.usage = _usage(suspect.typed, counted)
        suspect.confirmed = suspect.usage.pages > 0
        if (joined := _usage(first + second, counted)).pages:
            suspect.candidates[first + second] = joined
        return suspect

    def _usage(self, suspect: SuspectWord, in_context: list[str], alone: list[str]) -> Json:
        """The search that counts each field of `Usage` for some readings of a suspect."""
        own = self._folded[suspect.start : suspect.end]
        others = [word for word in self._content if word not in own and not self._similar.get(word)]
        # The two longest say most about the subject, and no page may have all of a long query.
        context = [matching(Word(x), self._analyzer) for x in sorted(others, key=len)[-2:]]
        before, after = self._folded[: suspect.start][-1:], self._folded[suspect.end :][:1]
        typed = [
            matching(replace(each, is_unfinished=False), self._analyzer)
            for each in self._typed[suspect.start : suspect.end]
        ]
        readings = {word: _written(word) for word in (*in_context, *alone)}
        counted = {}
        for word, clause in readings.items():
            counted[f"{word}/pages"] = clause
            counted[f"{word}/found_as_typed"] = _all(clause, *typed)
            if word in alone:
                continue
            if context:
                counted[f"{word}/together"] = _all(clause, *context)
            if beside := [*(f"{a} {word}" for a in before), *(f"{word} {b}" for b in after)]:
                counted[f"{word}/adjacent"] = either(list(map(_written, beside)))
        counts = {"each": {"filters": {"filters": counted}}}
        query = either([*readings.values()])
        return {"query": query, "size": 0, "terminate_after": _COUNTED, "aggs": counts}

    def _ask(self, searches: Mapping[str, Json]) -> Steps[dict[str, Json]]:
        return ask({key: (self._view.pages, body) for key, body in searches.items()})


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
        if usage.pages and word != typed and _digits(word) == _digits(typed)
    }
    best = sorted(weights, key=lambda word: (-weights[word], word))[:_COMPARED]
    return {word: candidates[word] for word in best}


def _digits(word: str) -> list[str]:
    return re.findall(r"\d", word)


def _usage(word: str, pages: Mapping[str, int]) -> Usage:
    counted = (name for name in Usage._fields if f"{word}/{name}" in pages)
    return Usage(**{"pages": 0} | {name: pages[f"{word}/{name}"] for name in counted})


def _suggesters(word: str, field: str, most_pages: int) -> Json:
    """For the words that are an edit or two away. They give none if the word is on more pages."""
    # Two edits are many times cheaper to look for if the first letter must be right.
    reaches = [(1, 0), (2, 1)] if len(word) >= _TWO_EDITS_FROM else [(1, 0)]
    common = {
        "field": field,
        "suggest_mode": "always",
        "max_term_freq": most_pages,
        "min_word_length": _LENGTHS.start,
        "size": _SUGGESTED,
    }
    return {
        f"{field} {edits}": {
            "text": word,
            "term": common | {"max_edits": edits, "prefix_length": fixed},
        }
        for edits, fixed in reaches
    }


def _suggested(answer: Json) -> dict[str, int]:
    entries = (entry for each in answer.get("suggest", {}).values() for entry in each)
    return {option["text"]: option["freq"] for entry in entries for option in entry["options"]}


def _accented(word: str) -> Json:
    """A search for pages that have the word with other accents, of which any number may differ."""
    pattern = {"value": typos.accent_pattern(word)}
    query = {
        "filter": either([{"regexp": {name: pattern}} for name in _SEARCHED]),
        "must_not": _written(word),
    }
    body = {"query": {"bool": query}, "size": 3, "track_total_hits": _COUNTED}
    return body | reading(displays=True)


def _accented_in(answer: Json, word: str) -> dict[str, int]:
    pattern, found = rf"\b(?:{typos.accent_pattern(word)})\b", dict[str, int]()
    for hit in hits_in(answer):
        shown = display.unpack(hit.display or "")
        text = f"{shown.details.title}\n{shown.texts.main.decode()}".casefold()
        found |= {each[0]: total_in(answer) for each in re.finditer(pattern, text)}
    return found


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


def _counts(answer: Json) -> dict[str, int]:
    buckets = answer.get("aggregations", {}).get("each", {}).get("buckets", {})
    return {name: bucket["doc_count"] for name, bucket in buckets.items()}
