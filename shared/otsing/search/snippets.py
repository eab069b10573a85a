"""Choosing the few lines of a text that best show why it matched."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from otsing.search.highlighting import Mark, Marker, spans

LENGTH = 240
_LEAD = 70  # characters that may come before the first marked word
_FIRST_PIECE = 600  # a text is read piece by piece, since its start mostly has all the words
_PIECE = 2000
_TRIES = 8  # pieces that are searched for a better passage, once there is one
_BEGINNING = re.compile(r"[.!?。]\s|\n")


@dataclass(frozen=True)
class Snippet:
    text: str = ""
    highlights: tuple[tuple[int, int], ...] = ()


def around_marks(text: str, marker: Marker) -> Snippet | None:
    """The first passage that has the most of the query's terms, or None if the text has none."""
    best, most, tries = None, 0, 0
    for start, end in _pieces(text):
        if best and marker.hinted(text[start:end]) <= most:
            continue
        tries += bool(best)
        marks = marker.marks(text, start, end)
        terms, first, last = _densest(marks, marker.terms)
        if terms > most:
            best, most = (marks, (start, end), first, last), terms
        if most == marker.terms or tries == _TRIES:
            break
    if not best:
        return None
    marks, piece, first, last = best
    start = _start(text, first, last)
    end = _end(text, start, last)
    if start < piece[0] or piece[1] < end:
        marks = marker.marks(text, start, end)
    return _cut(text, start, end, marks)


def opening(text: str) -> Snippet:
    return _cut(text, 0, _end(text, 0, 0), [])


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    """Parts that end between words, and overlap so that no passage is only seen in halves."""
    start, size = 0, _FIRST_PIECE
    while len(text) - start > size:
        end = _gap_before(text, start + size, start + size - _LEAD)
        yield start, end
        start, size = _gap_before(text, end - LENGTH, end - LENGTH - _LEAD), _PIECE
    yield start, len(text)


def _densest(marks: list[Mark], terms: int) -> tuple[int, int, int]:
    """The most terms that fit in one snippet, and where the first such stretch starts and ends."""
    best, left = (0, 0, 0), 0
    inside = [0] * terms  # how often each term is in the stretch
    for right, (_, end, term) in enumerate(marks):
        inside[term] += 1
        while left < right and end - marks[left].start > LENGTH:
            inside[marks[left].term] -= 1
            left += 1
        if (found := terms - inside.count(0)) > best[0]:
            best = found, marks[left].start, end
            if found == terms:
                break
    return best


def _start(text: str, first: int, last: int) -> int:
    """Where the sentence begins, if that is near enough, or else a few words before `first`."""
    earliest = min(first, max(first - _LEAD, last - LENGTH, 0))
    if beginnings := [found.end() for found in _BEGINNING.finditer(text, earliest, first)]:
        return beginnings[-1] if earliest else 0
    return earliest and (text.find(" ", earliest, first) + 1 or first)


def _end(text: str, start: int, last: int) -> int:
    end = start + LENGTH
    return len(text) if end >= len(text) else _gap_before(text, end, max(last, end - _LEAD))


def _cut(text: str, start: int, end: int, marks: list[Mark]) -> Snippet:
    before = "… " if start and not _BEGINNING.search(text, max(start - 2, 0), start) else ""
    shown = before + text[start:end].replace("\n", " ") + (" …" if end < len(text) else "")
    shift = len(before) - start
    inside = [mark for mark in marks if start <= mark.start and mark.end <= end]
    return Snippet(shown, tuple([(left + shift, right + shift) for left, right in spans(inside)]))


def _gap_before(text: str, place: int, earliest: int) -> int:
    """The last space or line break up to `place`, or `place` in a script that has no spaces."""
    gap = max(text.rfind(" ", earliest, place + 1), text.rfind("\n", earliest, place + 1))
    return gap if gap >= 0 else place
