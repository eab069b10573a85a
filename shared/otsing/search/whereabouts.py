"""Where in a page's text a query is best answered.

A place scores for the query's terms around it, more if they share a sentence, and more again if it
lies under a heading that has them. A search does this for every result, so the text is not decoded
or cut into words: the terms' spellings are looked for in its bytes, and few places are tried.
"""

import math
import re
import string
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from otsing.analysis.words import has_unspaced
from otsing.search.highlighting import Marker

LENGTH = 240  # characters of a snippet

_PROSE_LENGTH = 70  # bytes from which a line is a sentence, whatever it ends with
_TRIES = 6  # places of one term
_HEADINGS_TRIED = 3
_READ_IN_FULL = 100_000  # bytes of a text in which no spelling is found as it stands

# Weights. That of a term which the page uses once is 1.
_PER_USE = 0.3  # how fast it falls with the logarithm of the term's count
_IN_TITLE = 0.5  # of a term that the title has: the result shows it already
_SAME_SENTENCE = 0.3  # more for each term in one sentence
_IN_HEADING = 0.8  # more for each term in the heading above
_IN_ORDER = 0.1  # more for a heading that has the terms in the query's order
_PROSE = 0.15  # for a sentence, as against a label or a cell

_GAPS = (string.punctuation + string.whitespace).encode()
_PLAIN = bytes.maketrans(_GAPS, b" " * len(_GAPS)).lower()
_SENTENCE_END = re.compile(rb"[.!?] |\n|\xe3\x80\x82")  # the last is 。
_QUESTION_MARKS = (b"?", "？".encode())


class Place(NamedTuple):
    """Its offsets are in bytes."""

    score: float
    first: int  # the start of the first term that must be shown
    last: int  # the end of the last
    start: int | None = None  # where the snippet must begin, if not at the first term's sentence


class _Term(NamedTuple):
    weight: float
    needles: Sequence[bytes]  # those of its spellings that the text has


class Locator:
    """For the first `count` terms of a marker, on the page that has this title."""

    def __init__(self, marker: Marker, count: int, title: str) -> None:
        self._marker, self._count = marker, count
        self._needles = [
            [needle for spelling in spellings for needle in _needles(spelling)]
            for spellings in marker.spellings[:count]
        ]
        has = _plain(title.encode()).__contains__
        self.in_title = {n for n, needles in enumerate(self._needles) if any(map(has, needles))}

    def best(
        self,
        text: bytes,
        headings: Sequence[int] = (),
        heading_lines: bytes = b"",
        has_questions: bool = False,
    ) -> Place | None:
        """None if the text has no term. `headings` has the offset of each of `heading_lines`."""
        if not text:
            return None
        plain = _plain(text)
        terms = self._weighed(plain)
        if self._may_have_missed(terms, text) and (place := self._read_in_full(text, terms)):
            return place
        if not terms:
            return None
        reach = LENGTH if text.isascii() else LENGTH * 3 // 2
        found = _in_running_text(text, plain, sorted(terms.values(), reverse=True), reach)
        # A heading singles out nothing if the whole page is about its terms.
        if headings and (has_questions or len(self.in_title) < self._count):
            for under in self._under_headings(text, plain, terms, headings, heading_lines, reach):
                found = max(found, under, key=lambda place: place.score)
        return found

    def _weighed(self, plain: bytes) -> dict[int, _Term]:
        """The terms that a text has. The less it uses one, the more that weighs."""
        terms = {}
        for number, needles in enumerate(self._needles):
            if present := [needle for needle in needles if needle in plain]:
                uses = sum(map(plain.count, present)) if self._count > 1 else 1
                weight = _IN_TITLE if number in self.in_title else 1
                terms[number] = _Term(weight / (1 + _PER_USE * math.log(uses)), present)
        return terms

    def _may_have_missed(self, terms: dict[int, _Term], text: bytes) -> bool:
        """A sign, a phrase across punctuation or an odd letter is found only by reading."""
        if len(terms) == self._count:
            return False
        lacking = set(range(self._count)).difference(terms)
        return not self._marker.plain_terms >= lacking or not (terms or text.isascii())

    def _read_in_full(self, text: bytes, known: dict[int, _Term]) -> Place | None:
        decoded = text[:_READ_IN_FULL].decode(errors="ignore")
        for start, end, term in self._marker.marks(decoded):
            if term < self._count and term not in known:
                first = len(decoded[:start].encode())
                return Place(1, first, first + len(decoded[start:end].encode()))
        return None

    def _under_headings(
        self,
        text: bytes,
        plain: bytes,
        terms: dict[int, _Term],
        starts: Sequence[int],
        lines: bytes,
        reach: int,
    ) -> Iterator[Place]:
        """A line that ends with a question mark counts as a heading, whatever its markup."""
        plain_lines, marked = _plain(lines), dict[int, dict[int, tuple[int, int]]]()
        for number, term in terms.items():
            at = -1
            for _ in range(2 * _TRIES):
                if not (span := _next(plain_lines, term.needles, at + 1, len(plain_lines))):
                    break
                at = span[0]
                marked.setdefault(lines.count(b"\n", 0, at), {}).setdefault(number, span)
        texts = lines.split(b"\n") if marked else []
        bonuses = {n: self._heading_bonus(texts[n], spans, terms) for n, spans in marked.items()}
        for n in sorted(bonuses, key=lambda n: (-bonuses[n], n))[:_HEADINGS_TRIED]:
            body, following = starts[n] + len(texts[n]) + 1, starts[n + 1 : n + 2]
            is_unanswered = body in following and texts[n].endswith(_QUESTION_MARKS)
            if not bonuses[n] or is_unanswered:
                continue
            stop = min([body + reach, *(at for at in following if at > body)])
            below = {x: span for x in terms if (span := _next(plain, terms[x].needles, body, stop))}
            score = sum(terms[x].weight for x in {*marked[n], *below}) + bonuses[n] + _PROSE
            score += _SAME_SENTENCE * sum(terms[x].weight for x in marked[n])
            # The heading is shown only if nothing under it would show why the page matched.
            if below:
                yield Place(score, *min(below.values()), start=body)
            else:
                yield Place(score, starts[n], body - 1, start=starts[n])

    def _heading_bonus(
        self, heading: bytes, spans: dict[int, tuple[int, int]], terms: dict[int, _Term]
    ) -> float:
        if self.in_title >= spans.keys() and not (
            spans.keys() - {min(spans)} and heading.endswith(_QUESTION_MARKS)
        ):
            return 0
        share = min(sum(end - start for start, end in spans.values()) / len(heading), 1)
        # This tells "convert a string to a number" from "convert a number to a string".
        is_in_order = all(one <= other for one, other in pairwise(spans.values()))
        weight = sum(terms[number].weight for number in spans)
        return _IN_HEADING * weight * (1 + share + _IN_ORDER * is_in_order) / 2


def _in_running_text(text: bytes, plain: bytes, terms: list[_Term], reach: int) -> Place:
    """The best of a few places of the weightiest of `terms`, which are in that order."""
    best, most = Place(0, 0, 0), sum(term.weight for term in terms) * (1 + _SAME_SENTENCE) + _PROSE
    for anchor in terms[: 1 + (len(terms) > 2)]:
        others, at = [term for term in terms if term is not anchor], 0
        for _ in range(_TRIES):
            if not (span := _next(plain, anchor.needles, at, len(plain))):
                break
            place = _around(text, plain, span, anchor.weight, others, reach)
            if place.score > best.score + 1e-9:
                best = place
                if best.score > most - 1e-9:
                    return best
            # Places that are far from the next weightiest term are passed over.
            ahead = others and _next(plain, others[0].needles, span[1], len(plain))
            at = max(span[1], ahead[0] - reach // 2) if ahead else span[1]
    return best


def _around(
    text: bytes, plain: bytes, span: tuple[int, int], weight: float, others: list[_Term], reach: int
) -> Place:
    first, last = span
    earliest = max(first - reach, 0)
    opening = max(
        text.rfind(b". ", earliest, first) + 2, text.rfind(b"\n", earliest, first) + 1, earliest
    )
    opening = opening if opening > 1 else 0
    stop = _SENTENCE_END.search(text, last, last + reach)
    close = stop.start() if stop else min(last + reach, len(text))
    is_prose = close - opening > _PROSE_LENGTH or text[close - 1 : close + 1].strip().endswith(
        (b".", b"!")
    )
    score = weight * (1 + _SAME_SENTENCE) + _PROSE * is_prose
    for term in others:
        low, high = max(last - reach, 0), first + reach
        if found := _next(plain, term.needles, max(low, opening), min(high, close)):
            score += term.weight * (1 + _SAME_SENTENCE)
        elif found := _next(plain, term.needles, first, high) or _next(
            plain, term.needles, low, high
        ):
            score += term.weight
        else:
            continue
        first, last = min(first, found[0]), max(last, found[1])
    return Place(score, first, last)


def _next(plain: bytes, needles: Sequence[bytes], start: int, end: int) -> tuple[int, int] | None:
    """The first of some needles between two offsets of the text that `plain` was made from."""
    found, end = None, end + 2
    for needle in needles:
        if (at := plain.find(needle, start + (needle[0] != 32), end)) >= 0:
            first = at - (needle[0] != 32)
            if not found or first < found[0]:
                found = first, first + len(needle.strip())
    return found


def _plain(text: bytes) -> bytes:
    """With ASCII in lower case, and a space for each gap and at both ends."""
    return b" %b " % text.translate(_PLAIN)


@lru_cache(maxsize=10_000)
def _needles(spelling: str) -> tuple[bytes, ...]:
    """How `_plain` has a spelling, or the beginning that it is if it ends with `*`."""
    said = spelling.removesuffix("*")
    cases = [said] if said.isascii() else dict.fromkeys([said, said.capitalize(), said.upper()])
    found = (each.encode().translate(_PLAIN).strip() for each in cases)
    if has_unspaced(said):
        return tuple(each.replace(b" ", b"") for each in found)
    return tuple(b" %b%b" % (each, b" " * (said == spelling)) for each in found if each)
