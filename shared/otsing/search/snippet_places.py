"""Where in a page's text a query is best answered.

A place scores for the query's terms around it, more if they share a sentence, and more again if it
lies under a heading that has them. A search does this for every result, so few places are tried.
"""

import math
import re
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from otsing.search.highlighting import Span
from otsing.search.needles import Needle, Needles, first_of, plain

LENGTH = 240  # characters of a snippet

_PROSE_LENGTH = 70  # bytes from which a line is a sentence, whatever it ends with
_TRIES = 4  # places of one term
_HEADINGS_TRIED = 3
_READ_IN_FULL = 100_000  # bytes of a text in which no spelling is found as it stands

# Weights. That of a term which the page uses once is 1.
_PER_USE = 0.3  # how fast it falls with the logarithm of the term's count
_IN_TITLE = 0.5  # of a term that the title has: the result shows it already
_SAME_SENTENCE = 0.3  # more for each term in one sentence
_IN_HEADING = 0.8  # more for each term in the heading above
_IN_ORDER = 0.1  # more for a heading that has the terms in the query's order
_PROSE = 0.15  # for a sentence, as against a label or a cell

_WEIGHT = itemgetter(0)
_SENTENCE_END = re.compile(rb"[.!?] |\n|\xe3\x80\x82")  # the last is 。
_QUESTION_MARKS = (b"?", "？".encode())


class Place(NamedTuple):
    """Its offsets are in bytes."""

    score: float
    first: int  # the start of the first term that must be shown
    last: int  # the end of the last
    start: int | None = None  # where the snippet must begin, if not at the first term's sentence


_Term = tuple[float, Span, Sequence[Needle]]  # its weight, its first place, and what finds it


class Locator:
    """For the first `count` terms of some needles."""

    def __init__(self, needles: Needles, count: int) -> None:
        self._marker, self._count = needles.marker, count
        self._needles = list(zip(range(count), needles.by_term, needles.runs_by_term, strict=False))
        self._are_plain = self._marker.plain_terms.issuperset(range(count))

    def terms_in(self, title: str) -> set[int]:
        spaced = plain(title.encode())
        return {
            number
            for number, single, runs in self._needles
            if first_of(single or runs, spaced, 0, len(spaced))
        }

    def best(
        self,
        text: bytes,
        in_title: AbstractSet[int] = frozenset(),
        headings: Sequence[int] = (),
        heading_lines: bytes = b"",
        has_questions: bool = False,
    ) -> Place | None:
        """None if the text has no term. `headings` has the offset of each of `heading_lines`."""
        spaced, terms = plain(text), dict[int, _Term]()
        for number, needles, runs in self._needles:
            first = first_of(needles, spaced, 0, len(text))
            if first or (first := first_of(needles := runs, spaced, 0, len(text))):
                weight = _IN_TITLE if number in in_title else 1.0
                if self._count > 1:  # the less a page uses a term, the more it weighs
                    uses = spaced.count(spaced[first[0] : first[1] + 1], first[0])
                    weight /= 1 + _PER_USE * math.log(uses or 1)
                terms[number] = weight, first, needles
        # A sign, a phrase across punctuation or an odd letter is found only by reading.
        may_have_missed = len(terms) < self._count and not (
            self._are_plain and (terms or text.isascii())
        )
        if may_have_missed and (place := self._read_in_full(text, terms)):
            return place
        if not terms:
            return None
        reach = LENGTH if text.isascii() else LENGTH * 3 // 2
        found = _in_running_text(
            text, spaced, sorted(terms.values(), key=_WEIGHT, reverse=True), reach
        )
        # A heading singles out nothing if the whole page is about its terms.
        if headings and (has_questions or len(in_title) < self._count):
            for number, spans, bonus in _best_headings(heading_lines, terms, in_title):
                under = _under_heading(text, spaced, terms, headings[number:], spans, reach)
                if under and under.score + bonus > found.score:
                    found = under._replace(score=under.score + bonus)
        return found

    def _read_in_full(self, text: bytes, known: dict[int, _Term]) -> Place | None:
        if known and self._marker.plain_terms >= set(range(self._count)).difference(known):
            return None
        decoded = text[:_READ_IN_FULL].decode(errors="ignore")
        for start, end, term in self._marker.marks(decoded):
            if term < self._count and term not in known:
                first = len(decoded[:start].encode())
                return Place(1, first, first + len(decoded[start:end].encode()))
        return None


def _in_running_text(text: bytes, spaced: bytes, terms: list[_Term], reach: int) -> Place:
    """The best of a few places of the weightiest of `terms`, which are in that order."""
    (weight, span, needles), *others = terms
    best, end = (0.0, 0, 0), len(text)
    for _ in range(_TRIES):
        first, last = span
        earliest = max(first - reach, 0)
        opening = max(
            text.rfind(b". ", earliest, first), text.rfind(b"\n", earliest, first), earliest
        )
        stop = _SENTENCE_END.search(text, last, last + reach)
        close = stop.start() + 1 if stop else min(last + reach, end)
        is_ideal = close - opening > _PROSE_LENGTH or b"." in text[close - 2 : close]
        score = weight * (1 + _SAME_SENTENCE) + _PROSE * is_ideal
        for other_weight, _, other in others:
            low, high = max(last - reach, 0), first + reach
            if near := first_of(other, spaced, max(low, opening), min(high, close)):
                score += other_weight * (1 + _SAME_SENTENCE)
            else:
                is_ideal = False
                if not (near := first_of(other, spaced, low, high)):
                    continue
                score += other_weight
            first, last = min(first, near[0]), max(last, near[1])
        if score > best[0] + 1e-9:
            best = score, first, last
        if is_ideal:
            break
        # Places that are far from the next weightiest term are passed over.
        ahead = first_of(others[0][2], spaced, span[1], end) if others else span
        following = ahead and first_of(needles, spaced, max(span[1], ahead[0] - reach // 2), end)
        if not following:
            break
        span = following
    return Place(*best)


def _best_headings(
    lines: bytes, terms: dict[int, _Term], in_title: AbstractSet[int]
) -> Iterator[tuple[int, dict[int, Span], float]]:
    """The number of each, where it has which terms, and what that adds to the text under it."""
    spaced, marked = plain(lines), dict[int, dict[int, Span]]()
    for number, (_, _, needles) in terms.items():
        at = 0
        for _ in range(3 * _TRIES):
            if not (span := first_of(needles, spaced, at, len(lines))):
                break
            at = span[1]
            marked.setdefault(lines.count(b"\n", 0, at), {}).setdefault(number, span)
    texts, bonuses = lines.split(b"\n") if marked else [], {}
    for line, spans in marked.items():
        if spans.keys() - in_title or (len(spans) > 1 and texts[line].endswith(_QUESTION_MARKS)):
            share = min(sum(end - start for start, end in spans.values()) / len(texts[line]), 1)
            # This tells "convert a string to a number" from "convert a number to a string".
            is_in_order = all(one <= other for one, other in pairwise(spans.values()))
            weight = sum(terms[number][0] for number in spans)
            bonuses[line] = _IN_HEADING * weight * (1 + share + _IN_ORDER * is_in_order) / 2
    for line in sorted(bonuses, key=lambda line: (-bonuses[line], line))[:_HEADINGS_TRIED]:
        yield line, marked[line], bonuses[line]


def _under_heading(
    text: bytes,
    spaced: bytes,
    terms: dict[int, _Term],
    starts: Sequence[int],
    in_heading: dict[int, Span],
    reach: int,
) -> Place | None:
    """`starts` has the offset of the heading, and of those after it."""
    body, following = text.index(b"\n", starts[0]) + 1, starts[1:2]
    if body in following and text.endswith(_QUESTION_MARKS, 0, body - 1):
        return None  # a list of questions, without the answers
    stop = min([body + reach, *(at for at in following if at > body)])
    below = {
        n: span for n, term in terms.items() if (span := first_of(term[2], spaced, body, stop))
    }
    score = sum(terms[number][0] for number in {*in_heading, *below}) + _PROSE
    score += _SAME_SENTENCE * sum(terms[number][0] for number in in_heading)
    # The heading is shown only if nothing under it would show why the page matched.
    if below:
        return Place(score, *min(below.values()), start=body)
    return Place(score, starts[0], body - 1, start=starts[0])
