"""Spelling correction, by a noisy-channel model.

A word that few pages have is compared with the index's similar words. Each reading is weighed by
the pages that have it, above all beside the query's other words, and by how likely it is to be
typed that way (`typos.cost`). It takes three requests at most, and reads no page's text.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeVar

from otsing.analysis.variants import is_sign
from otsing.analysis.words import WORD, fold, is_unspaced, words
from otsing.index import fields
from otsing.index.index import Json, PageIndex
from otsing.search import typos
from otsing.search.limits import BadQuery
from otsing.search.ranking.clauses import Clause, as_typed, either
from otsing.search.ranking.matching import matching
from otsing.search.syntax import printer, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.tree import Node, Phrase, Prefix, Word

MAX_WORDS = 16  # a longer query is pasted rather than mistyped
MAX_SUSPECTS = 4  # words of one query whose alternatives are looked for

_LENGTHS = range(3, 41)
_TWO_EDITS_FROM = 5  # letters
_RARE_PAGES = 4  # a word on more pages is taken as meant, unless that is under...
_RARE_SHARE = 1e-4  # ...this share of the index
_COUNTED = 2000  # matches are not counted further, so that a large index costs no more
_SUGGESTED = 20  # similar words asked for, of each kind
_COMPARED = 6  # of those, the likeliest are also counted beside the other words

# What a page with a reading counts for, where a query of one word would count it as 1: if it has
# the reading beside its neighbour in the query, with the other words, or without them.
_ADJACENT, _TOGETHER, _APART = 20, 1.5, 0.3
# What the typed word's own pages count for, if no dictionary lists it: authors mistype too.
_CONFIRMED, _UNCONFIRMED = 0.05, 0.01
_UNSEEN, _UNSEEN_LISTED, _UNSEEN_EACH_LETTER = 0.15, 50.0, 0.45  # see _unseen
_GUESSED_FORM = 0.03
_LARGE_INDEX = 3000  # pages
_SAME_WORD = 3.2  # a cost below this is that of accents left off, or of another country's spelling
_SURE_ODDS = 5  # against the typed word

_SEARCHED = (fields.TEXT_WORDS, fields.TITLE_WORDS)
_KATAKANA = re.compile("[ァ-ヺー]{4,20}")
_EXPLAINED_TERM = re.compile(r"_words:(\w+)")

Key = TypeVar("Key")


@dataclass(frozen=True)
class Correction:
    node: Node  # the corrected query, which is not yet known to find anything
    sure: bool  # if not, a typed word may well be meant, and this is only fit to be suggested
    replacements: Mapping[str, str]  # either side may be two words

    def rewrite(self, query: str) -> str:
        """The typed query with the replacements, keeping its punctuation: `pg_dmup`, `pg_dump`."""
        node = parse(query)
        meant, own = _replaced(node, self.replacements), _wanted_words(node)
        text = unicodedata.normalize("NFC", query)
        text = WORD.sub(lambda at: at[0].lower() if at[0].lower() in own else at[0], text)
        for typed, better in self.replacements.items():
            text = re.sub(rf"(?<![^\W_]){re.escape(typed)}(?![^\W_])", better, text)
        with suppress(BadQuery):
            if parse(text) == meant:  # not if the word is also in a filter, or was typed as o~un
                return " ".join(text.split())
        return printer.as_typed(meant)


class _Usage(NamedTuple):
    """How many pages have a word."""

    written: int
    in_any_form: int
    of: int  # all of the index's pages


@dataclass
class _Suspect:
    """A word that may be mistyped, or two that may be one."""

    start: int  # its place among the query's words
    end: int
    typed: str  # folded. Of a run of Japanese, just the katakana word.
    usage: _Usage
    listed: bool = False  # in a dictionary
    confirmed: bool = False  # pages use it in a way that they would not use a typo
    candidates: dict[str, float] = field(default_factory=dict)  # each with the pages that have it

    @property
    def trust(self) -> float:
        """What one page that has it counts for."""
        return 1 if self.listed else _CONFIRMED if self.confirmed else _UNCONFIRMED


def correct(index: PageIndex, node: Node) -> Correction | None:
    """The query as it was probably meant, if that is not as it was typed."""
    typed = _wanted_words(node)
    if not 0 < len(typed) <= MAX_WORDS:
        return None
    folded = list(map(fold, typed))
    suspects, usages = _suspects(index, folded)
    _find_candidates(index, suspects)
    if not (suspects := [each for each in suspects if each.candidates]):
        return None
    choices = zip(_best_readings(index, node, folded, usages, suspects), suspects, strict=True)
    accepted: list[tuple[float, str, _Suspect]] = []
    for (odds, reading), suspect in sorted(choices, key=lambda choice: -choice[0][0]):
        if odds > 1 and not any(_overlap(suspect, other) for _, _, other in accepted):
            accepted.append((odds, reading, suspect))
    # One doubtful word must not keep the sure corrections of other words from being run.
    sure = [each for each in accepted if each[0] > _SURE_ODDS and not each[2].confirmed]
    replacements = {}
    for _, reading, suspect in sure or accepted:
        span = " ".join(typed[suspect.start : suspect.end])
        whole = " ".join(folded[suspect.start : suspect.end])
        replacements[span] = whole.replace(suspect.typed, reading)
    corrected = _replaced(node, replacements)
    return Correction(corrected, bool(sure), replacements) if corrected != node else None


def _suspects(index: PageIndex, folded: Sequence[str]) -> tuple[list[_Suspect], dict[str, _Usage]]:
    """The first request: which words are rare, and which neighbours are also written as one."""
    places = [(at, at + 1, part) for at, word in enumerate(folded) for part in _checked(word)]
    single = [part for _, _, part in places]
    pairs = [(at, a, b) for at, (a, b) in enumerate(pairwise(folded)) if _may_join(a, b)]
    if not places and not pairs:
        return [], {}
    written = [*single, *(a + b for _, a, b in pairs)]
    questions = {(word, "written"): _count(_written(word)) for word in written}
    questions |= {(word, "any"): _count(matching(Word(word), index.analyzer())) for word in single}
    questions["", "all"] = {"size": 0, "track_total_hits": int(_COUNTED / 2 / _RARE_SHARE)}
    pages = {key: _total(answer) for key, answer in _ask(index, questions).items()}

    size = pages["", "all"]
    rare = max(_RARE_PAGES, _RARE_SHARE * size)
    usages = {word: _Usage(pages[word, "written"], pages[word, "any"], size) for word in single}
    found = [
        _Suspect(start, end, word, usages[word], listed=index.analyzer().is_listed(word))
        for start, end, word in places
        if usages[word].written <= rare
    ]
    found = [each for each in found if not each.listed or each.usage.in_any_form <= rare]
    found.sort(key=lambda each: (each.listed, each.usage))
    for at, a, b in pairs:
        if joined := pages[a + b, "written"]:
            unknown = any(each.start in (at, at + 1) and not each.usage.written for each in found)
            found.append(_Suspect(at, at + 2, f"{a} {b}", _Usage(0, 0, size), listed=not unknown))
            found[-1].candidates[a + b] = joined
    return found[:MAX_SUSPECTS], usages


def _find_candidates(index: PageIndex, suspects: Sequence[_Suspect]) -> None:
    """The second request: the words that each suspect may stand for, and how pages use it."""
    questions = {}
    for at, suspect in enumerate(suspects):
        word = suspect.typed
        if " " in word:
            questions[at, "apart"] = _count(_written(word))
            continue
        if not is_unspaced(word):
            questions[at, "similar"] = _similar(word)
        if guesses := _guesses(word):
            counted = {guess: _written(guess) for guess in guesses}
            questions[at, "guesses"] = _count_each(either([*counted.values()]), counted)
        if suspect.usage.written:
            questions[at, "confirmed"] = _count(_confirming(word))
    for (at, kind), answer in _ask(index, questions).items():
        suspect = suspects[at]
        if kind == "apart":
            suspect.usage = _Usage(_total(answer), _total(answer), suspect.usage.of)
            suspect.confirmed = _total(answer) > 0
        elif kind == "confirmed":
            suspect.confirmed = suspect.listed or _total(answer) > 0
        else:
            suspect.candidates |= _counts(answer) if kind == "guesses" else _similar_in(answer)
    for suspect in suspects:
        weights = {
            word: pages * math.exp(-typos.cost(suspect.typed, word))
            for word, pages in suspect.candidates.items()
            if pages and word != suspect.typed and _digits(word) == _digits(suspect.typed)
        }
        likeliest = sorted(weights, key=lambda word: (-weights[word], word))[:_COMPARED]
        suspect.candidates = {word: suspect.candidates[word] for word in likeliest}


def _best_readings(
    index: PageIndex,
    node: Node,
    folded: Sequence[str],
    usages: Mapping[str, _Usage],
    suspects: Sequence[_Suspect],
) -> list[tuple[float, str]]:
    """The third request. For each suspect, its best candidate's odds against it, and that word."""
    parts = node.parts if isinstance(node, tree.And) else ()
    filters = [matching(part, index.analyzer()) for part in parts if not tree.wanted_terms(part)]
    known = sorted((word for word in usages if usages[word].in_any_form), key=usages.__getitem__)
    questions = {}
    for at, suspect in enumerate(suspects):
        others = [word for word in known if word not in folded[suspect.start : suspect.end]]
        # The two rarest say most about the subject, and no page may have all of a long query.
        context = [*filters, *(matching(Word(word), index.analyzer()) for word in others[:2])]
        before, after = folded[: suspect.start][-1:], folded[suspect.end :][:1]
        readings = {word: _written(word) for word in (suspect.typed, *suspect.candidates)}
        counted = {}
        for word, clause in readings.items():
            counted[f"{word}/alone"] = clause
            if context:
                counted[f"{word}/together"] = {"bool": {"filter": [clause, *context]}}
            if beside := [f"{each} {word}" for each in before] + [
                f"{word} {each}" for each in after
            ]:
                counted[f"{word}/adjacent"] = either(list(map(_written, beside)))
        query = {"bool": {"filter": [either([*readings.values()]), *filters]}}
        questions[at] = _count_each(query, counted)
    answers = _ask(index, questions)
    return [_best_reading(suspect, _counts(answers[at])) for at, suspect in enumerate(suspects)]


def _best_reading(suspect: _Suspect, pages: Mapping[str, float]) -> tuple[float, str]:
    def weight(word: str) -> float:
        alone = pages[f"{word}/alone"]
        if f"{word}/adjacent" not in pages:
            return alone
        in_context = _TOGETHER * pages.get(f"{word}/together", 0)
        return _APART * alone + in_context + _ADJACENT * pages[f"{word}/adjacent"]

    def odds(word: str) -> float:
        cost = typos.cost(suspect.typed, word)
        own = used * suspect.trust + _unseen(suspect, listed=suspect.listed and cost > _SAME_WORD)
        return weight(word) * math.exp(-cost) / own

    # The forms of an unlisted word are guesses, and a typo often shares one with a common word.
    forms = suspect.usage.in_any_form * (1 if suspect.listed else _GUESSED_FORM)
    used = max(weight(suspect.typed), forms)
    return max((odds(word), word) for word in suspect.candidates)


def _unseen(suspect: _Suspect, *, listed: bool) -> float:
    """What the typed word weighs, in pages, even if none has it: the visitor may still mean it.

    The longer it is, and the smaller the index, the less likely is a similar word to be chance.
    """
    letters = len(suspect.typed.replace(" ", ""))
    letters *= 2 if is_unspaced(suspect.typed) else 1  # a kana is a syllable
    base = _UNSEEN_LISTED if listed else _UNSEEN * min(1, suspect.usage.of / _LARGE_INDEX)
    return base * _UNSEEN_EACH_LETTER**letters


def _wanted_words(node: Node) -> list[str]:
    terms = (term for term in tree.wanted_terms(node) if not isinstance(term, Prefix))
    return [word for term in terms for word in term.text.split() if not is_sign(word)]


def _checked(word: str) -> list[str]:
    """The parts of a word whose spelling is checked: all of it, or the katakana words in it."""
    if any(map(is_unspaced, word)):
        return _KATAKANA.findall(word)
    letters = sum(not each.isdigit() for each in word)
    return [word] if letters in _LENGTHS and word[-1] not in "+#" else []


def _may_join(first: str, second: str) -> bool:
    joined = first + second
    return not any(map(is_unspaced, joined)) and not _digits(joined) and len(joined) in _LENGTHS


def _digits(word: str) -> list[str]:
    """Another number is another thing, however alike it looks, so candidates must keep these."""
    return re.findall(r"\d", word)


def _overlap(one: _Suspect, other: _Suspect) -> bool:
    return one.start < other.end and other.start < one.end


def _guesses(word: str) -> list[str]:
    """Readings that the term suggester cannot give."""
    if is_unspaced(word):
        return sorted(set(typos.kana_edits(word)) - {word})
    splits = [f"{word[:at]} {word[at:]}" for at in range(2, len(word) - 1)]
    return [each for each in (*splits, typos.in_other_layout(word)) if each != word]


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


def _similar_in(answer: Json) -> dict[str, float]:
    explained = " ".join(str(hit["_explanation"]) for hit in answer["hits"]["hits"])
    found: dict[str, float] = dict.fromkeys(_EXPLAINED_TERM.findall(explained), _total(answer))
    entries = (entry for each in answer.get("suggest", {}).values() for entry in each)
    options = [option for entry in entries for option in entry["options"]]
    return found | {each["text"]: each["freq"] for each in sorted(options, key=lambda o: o["freq"])}


def _confirming(word: str) -> Clause:
    """Pages that have a word in their title or a heading, or twice."""
    said = words(word)
    twice = {"match": {"query": " ".join(said * 2), "mode": "ordered"}}
    prominent = [as_typed(name, said) for name in (fields.TITLE_WORDS, fields.HEADING_WORDS)]
    return either([*prominent, {"intervals": {fields.TEXT_WORDS: twice}}])


def _written(text: str) -> Clause:
    return either([as_typed(name, words(text)) for name in _SEARCHED])


def _replaced(node: Node, replacements: Mapping[str, str]) -> Node:
    """The query with wanted words replaced. Two plain words may become one, and one two."""
    match node:
        case tree.Or(parts):
            return tree.any_of(*(_replaced(part, replacements) for part in parts))
        case tree.And(parts):
            return tree.all_of(
                *(_replaced(part, replacements) for part in _joined(parts, replacements))
            )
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


def _ask(index: PageIndex, questions: Mapping[Key, Json]) -> dict[Key, Json]:
    searches = [(index.pages, question) for question in questions.values()]
    return dict(zip(questions, index.msearch(searches) if searches else [], strict=True))


def _count(query: Clause) -> Json:
    return {"query": query, "size": 0, "track_total_hits": _COUNTED}


def _count_each(query: Clause, clauses: Mapping[str, Clause]) -> Json:
    """A search that counts the pages of each clause, among the first that match `query`."""
    counts = {"each": {"filters": {"filters": clauses}}}
    return {"query": query, "size": 0, "terminate_after": _COUNTED, "aggs": counts}


def _total(answer: Json) -> int:
    return int(answer["hits"]["total"]["value"])


def _counts(answer: Json) -> dict[str, float]:
    buckets = answer.get("aggregations", {}).get("each", {}).get("buckets", {})
    return {name: bucket["doc_count"] for name, bucket in buckets.items()}
