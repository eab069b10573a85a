"""Choosing the few lines of a page that best answer a query.

A passage scores for the query's terms in it, more if they share a sentence, and more again if
it lies under a heading that has them. A search does this for every result, so a text is read
piece by piece and only until a passage has all the terms.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from otsing.search.highlighting import Mark, Marker, spans

LENGTH = 240  # characters, as are the next five
_TO_SENTENCE_START = 120  # a snippet starts at its sentence, if that is so near the first mark
_LEAD = 70  # else so much comes before the mark
_FIRST_PIECE = 600
_PIECE = 2000
_MAX_HEADING = 150
_TRIES = 8  # pieces that are searched for a better passage, once there is one
_HEADINGS_TRIED = 3
_PHRASE_WORDS = 5  # by which its uses are counted

# Weights. That of a term which the page uses once is 1.
_PER_USE = 0.3  # how fast it falls with the logarithm of the term's count
_IN_TITLE = 0.5  # of a term that the title has: the result shows it already
_SAME_SENTENCE = 0.3  # more for each term in the passage's first sentence
_IN_HEADING = 0.8  # more for each term in the heading above the passage
_IN_ORDER = 0.1  # more for a heading that has the terms in the query's order
_PROSE = 0.15  # for a sentence, as against a label or a cell

# It begins with one class of characters, for which `re` scans far more quickly than for branches.
_SENTENCE_END = re.compile(r"""[.!?。！？\n](?:(?<![.!?])|["”’)]?\ (?![a-zа-я]))""")
_FULL_STOPS = tuple(".!?。！？")
_QUESTION_ENDS = (re.compile(r"\?\n"), re.compile("？\n"))  # far quicker than one pattern
_TITLE_SEPARATOR = re.compile(r"\s[-–—·•»/]+\s|\s*\|\s*|:+\s")
_BEFORE_HEADLINE = 200  # characters of a date, a category and the like


@dataclass(frozen=True)
class Snippet:
    text: str = ""
    highlights: tuple[tuple[int, int], ...] = ()


class Passage(NamedTuple):
    score: float
    start: int
    last: int  # the end of the last mark that must be shown


def title_end(text: str, title: str) -> int:
    """Where a text goes on after the first lines that repeat its title, or a part of the title."""
    title, end, at = " ".join(title.lower().split()), 0, 0
    parts = {title, *_TITLE_SEPARATOR.split(title)}
    for line in text[: _BEFORE_HEADLINE + 2 * len(title) + 10].split("\n"):
        if at - end > _BEFORE_HEADLINE:
            break
        first, *rest = _TITLE_SEPARATOR.split(line, maxsplit=1)
        if line.lower() in parts or (rest and line.lower() in title):
            end = at + len(line) + 1
        elif rest and first.lower() in parts and at == end:  # "ls — list a folder's files"
            return at + len(line) - len(rest[0])
        at += len(line) + 1
    return min(end, len(text))


def best_passage(
    text: str, marker: Marker, headings: Sequence[int] = (), in_title: Collection[int] = ()
) -> Passage | None:
    """None if the text has no term. `headings` are offsets; `in_title` holds `Mark.term`s."""
    scorer = _Scorer(text, marker, in_title)
    found = [scorer.under_best_heading(headings), scorer.in_running_text()]
    return max(filter(None, found), key=lambda passage: passage.score, default=None)


def cut(
    text: str, passage: Passage | None, marker: Marker, headings: Sequence[int] = ()
) -> Snippet:
    """The passage, or else the text's opening. It stops at a heading, and if it can a full stop."""
    _, start, last = passage or (0, 0, 0)
    end = _end(text, start, last)
    for at in headings:
        if last < at <= end and (at - start > _LEAD or text.endswith(_FULL_STOPS, start, at - 1)):
            end = at - 1
    shown = text[start:end].rstrip()
    starts_sentence = not start or any(
        x.end() == start for x in _sentence_ends(text, start - 3, start)
    )
    ends_sentence = end == len(text) or shown.endswith(_FULL_STOPS)
    before = "" if starts_sentence else "… "
    shift = len(before) - start
    marks = marker.marks(text, start, start + len(shown))
    return Snippet(
        before + shown.replace("\n", " ") + ("" if ends_sentence else " …"),
        tuple((left + shift, right + shift) for left, right in spans(marks)),
    )


def shortened(snippet: Snippet, longest: int) -> Snippet:
    """At most `longest` characters, ellipses included, from as near the first mark as need be."""
    text = snippet.text
    if len(text) <= longest:
        return snippet
    first, last = snippet.highlights[0] if snippet.highlights else (0, 0)
    start = 0 if last + 2 <= longest else first
    before = "… " if start and last - first + 4 <= longest else ""
    room = longest - len(before)
    end, after = min(start + room, len(text)), ""
    if end < len(text) and end - 2 >= max(last, start + 1):
        end, after = _gap_before(text, end - 2, max(last, start + 1)), " …"
    shift = len(before) - start
    marks = (
        (left + shift, min(right, end) + shift) for left, right in snippet.highlights if left < end
    )
    return Snippet(before + text[start:end] + after, tuple(marks))


class _Scorer:
    def __init__(self, text: str, marker: Marker, in_title: Collection[int]) -> None:
        self._text, self._marker, self._in_title = text, marker, set(in_title)
        self._weights: dict[int, float] = {}

    def in_running_text(self) -> Passage | None:
        text, marker = self._text, self._marker
        best, most, tries = None, 0, 0
        for start, end in _pieces(text):
            if best and marker.hinted(text[start:end]) < min(most + 1, marker.terms):
                continue
            tries += bool(best)
            for passage, terms, is_ideal in self._passages(start, end):
                if is_ideal:
                    return passage
                if not best or passage.score > best.score:
                    best, most = passage, terms
            if tries >= (1 if most == marker.terms else _TRIES):
                break
        return best

    def under_best_heading(self, headings: Sequence[int]) -> Passage | None:
        """A line that ends with a question mark counts as a heading, whatever its markup."""
        text = self._text
        may_ask = self._marker.terms > 1 and any(x.search(text) for x in _QUESTION_ENDS)
        if len(self._in_title) == self._marker.terms and not may_ask:
            return None  # no heading can earn a bonus
        ends = (found.start() for pattern in _QUESTION_ENDS for found in pattern.finditer(text))
        questions = (text.rfind("\n", 0, end) + 1 for end in ends)
        lines = {
            at: text[at:end]
            for at in sorted({*headings, *questions})
            if (end := text.find("\n", at, at + _MAX_HEADING)) > at
        }
        places, starts = list(lines), [0, *accumulate(len(line) + 1 for line in lines.values())]
        marked: dict[int, list[Mark]] = {}
        for mark in self._marks("\n".join(lines.values())):
            marked.setdefault(places[bisect_right(starts, mark.start) - 1], []).append(mark)
        bonuses = {at: self._heading_bonus(lines[at], marks) for at, marks in marked.items()}
        passages = (
            self._under_heading(at, at + len(lines[at]), marked[at], bonuses[at], lines)
            for at in sorted(bonuses, key=lambda at: -bonuses[at])[:_HEADINGS_TRIED]
            if bonuses[at]
        )
        return max(filter(None, passages), key=lambda passage: passage.score, default=None)

    def _heading_bonus(self, heading: str, marks: list[Mark]) -> float:
        terms = {mark.term for mark in marks}
        if terms <= self._in_title and not (len(terms) > 1 and heading.endswith(("?", "？"))):
            return 0  # the whole page is about these terms, so the heading singles out nothing
        share = min(sum(mark.end - mark.start for mark in marks) / len(heading), 1)
        # This tells "convert a string to a number" from "convert a number to a string".
        is_in_order = all(one.term <= other.term for one, other in pairwise(marks))
        return _IN_HEADING * self._weight(terms) * (1 + share + _IN_ORDER * is_in_order) / 2

    def _under_heading(
        self, start: int, end: int, in_heading: list[Mark], bonus: float, others: Collection[int]
    ) -> Passage | None:
        text, body = self._text, end + 1
        if body in others and text[end - 1] in "?？":  # a list of questions, without the answers
            return None
        stop = min(_end(text, body, body), next((at for at in others if at > body), len(text)))
        marks = self._marks(text, body, stop)
        terms = {mark.term for mark in (*in_heading, *marks)}
        score = self._weight(terms) + bonus + _PROSE
        score += _SAME_SENTENCE * self._weight({mark.term for mark in in_heading})
        # The heading is shown only if nothing under it would show why the page matched.
        return Passage(score, body, marks[0].end) if marks else Passage(score, start, end)

    def _passages(self, start: int, end: int) -> Iterator[tuple[Passage, int, bool]]:
        """From each mark in a piece: the passage, its number of terms, and if none is better."""
        text, marks = self._text, self._marks(self._text, start, end)
        if not marks:
            return
        earliest = max(marks[0].start - _TO_SENTENCE_START - 3, 0)
        breaks = [0, *(x.end() for x in _sentence_ends(text, earliest, marks[-1].end + LENGTH))]
        breaks.append(len(text))
        for at, first in enumerate(marks):
            number = bisect_right(breaks, first.start)
            opening, close = breaks[number - 1], breaks[number]
            ends: dict[int, int] = {}  # of each term's first mark
            for mark in marks[at:]:
                if mark.end - first.start > LENGTH and ends:
                    break
                ends.setdefault(mark.term, mark.end)
            together = [term for term, term_end in ends.items() if term_end <= close]
            sentence_end = text[max(close - 3, 0) : close].rstrip()
            is_prose = close - opening > _LEAD or sentence_end.endswith((".", "!", "。"))
            score = self._weight(ends) + _SAME_SENTENCE * self._weight(together) + _PROSE * is_prose
            last = max(ends.values())
            passage = Passage(score, _start(text, opening, first.start, last), last)
            yield passage, len(ends), is_prose and len(together) == self._marker.terms

    def _marks(self, text: str, start: int = 0, end: int | None = None) -> list[Mark]:
        """Also weighs each term when it is first seen: the less the page uses it, the more."""
        marks = self._marker.marks(text, start, end)
        for at, (left, right, term) in enumerate(marks):
            if term in self._weights:
                continue
            for following in marks[at + 1 : at + _PHRASE_WORDS]:  # a phrase has a mark a word
                if following.term == term and following.start - right <= 1:
                    right = following.end
            uses = self._text.count(text[left:right]) if self._marker.terms > 1 else 1
            rarity = 1 / (1 + _PER_USE * math.log(max(uses, 1)))
            self._weights[term] = rarity * (_IN_TITLE if term in self._in_title else 1)
        return marks

    def _weight(self, terms: Iterable[int]) -> float:
        return sum(map(self._weights.__getitem__, terms))


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    """Parts that end between words, and overlap so that no passage is only seen in halves."""
    start, size = 0, _FIRST_PIECE
    while len(text) - start > size:
        end = _gap_before(text, start + size, start + size - _LEAD)
        yield start, end
        start, size = _gap_before(text, end - LENGTH, end - LENGTH - _LEAD), _PIECE
    yield start, len(text)


def _sentence_ends(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    # One character more, for the look-ahead that tells "e.g. this" from a sentence's end.
    return (x for x in _SENTENCE_END.finditer(text, max(start, 0), end + 1) if x.end() <= end)


def _start(text: str, sentence: int, first: int, last: int) -> int:
    """Where the sentence begins, if that is near enough, or else a few words before `first`."""
    if first - sentence <= _TO_SENTENCE_START and last - sentence <= LENGTH:
        return sentence
    earliest = min(first, max(first - _LEAD, last - LENGTH))
    return text.find(" ", earliest, first) + 1 or first


def _end(text: str, start: int, last: int) -> int:
    """After the last whole sentence that fits, unless that leaves little; else between words."""
    end = start + LENGTH
    if end >= len(text):
        return len(text)
    stops = [x.end() for x in _sentence_ends(text, max(last, start + LENGTH * 2 // 3), end)]
    return stops[-1] if stops else _gap_before(text, end, max(last, end - _LEAD))


def _gap_before(text: str, place: int, earliest: int) -> int:
    """The last space or line break up to `place`, or `place` in a script that has no spaces."""
    gap = max(text.rfind(" ", earliest, place + 1), text.rfind("\n", earliest, place + 1))
    return gap if gap >= 0 else place
