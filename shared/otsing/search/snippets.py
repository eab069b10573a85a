"""Cutting the few lines that a result shows out of a page's text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from otsing.search.highlighting import Span
from otsing.search.needles import Needles
from otsing.search.snippet_places import LENGTH, Place

_TO_SENTENCE_START = 120  # characters; a snippet starts at its sentence, if that is so near
_LEAD = 70  # else so much comes before the first term
_WIDEST = 4  # bytes of a character

# It begins with one class of characters, for which `re` scans far more quickly than for branches.
_SENTENCE_END = re.compile(r"""[.!?。！？\n](?:(?<![.!?])|["”’)]?\ (?![a-zа-я]))""")
_FULL_STOPS = tuple(".!?。！？")


class Snippet(NamedTuple):
    text: str = ""
    highlights: Sequence[Span] = ()


def whole(text: str, needles: Needles) -> Snippet:
    return Snippet(text, needles.spans(text))


def cut(
    text: bytes, place: Place | None, needles: Needles, headings: Sequence[int] = ()
) -> Snippet:
    """The place, or else the text's opening. It stops at a heading, and if it can a full stop."""
    _, begin, until, fixed = place or (0, 0, 0, 0)
    low = max(begin - _WIDEST * (_TO_SENTENCE_START + 4), 0) if fixed is None else fixed
    before, marked = text[low:begin].decode(errors="ignore"), text[begin:until].decode()
    near = before + marked + text[until : until + _WIDEST * (LENGTH + 2)].decode(errors="ignore")
    first, last = len(before), len(before) + len(marked)
    start, starts_sentence = (0, True) if fixed is not None else _start(near, first, last, low == 0)
    last = min(last, start + LENGTH)
    end = _end(near, start, last)
    for at in headings[bisect_right(headings, until) :][:2]:
        if at - until <= _WIDEST * LENGTH:
            at = len(before + text[begin:at].decode())
            if at <= end and (at - start > _LEAD or near.endswith(_FULL_STOPS, start, at - 1)):
                end = at - 1
    shown = near[start:end].rstrip()
    found, after = (
        needles.spans(shown),
        "" if end == len(near) or shown.endswith(_FULL_STOPS) else " …",
    )
    if starts_sentence:
        return Snippet(shown.replace("\n", " ") + after, found)
    return Snippet(f"… {shown}{after}".replace("\n", " "), [(a + 2, b + 2) for a, b in found])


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
    return Snippet(before + text[start:end] + after, list(marks))


def _start(text: str, first: int, last: int, is_opening: bool) -> tuple[int, bool]:
    """Where the sentence begins, if that is near enough, or else a few words before `first`."""
    earliest = max(first - _TO_SENTENCE_START, last - LENGTH)
    opening = 0 if is_opening else -1
    for found in _SENTENCE_END.finditer(text, max(earliest - 3, 0), first + 1):
        opening = found.end() if found.end() <= first else opening
    if opening >= max(earliest, 0):
        return opening, True
    earliest = max(min(first, max(first - _LEAD, last - LENGTH)), 0)
    return text.find(" ", earliest, first) + 1 or first, False


def _end(text: str, start: int, last: int) -> int:
    """After the last whole sentence that fits, unless that leaves little; else between words."""
    end = start + LENGTH
    if end >= len(text):
        return len(text)
    # One character more, for the look-ahead that tells "e.g. this" from a sentence's end.
    found = _SENTENCE_END.finditer(text, max(last, start + LENGTH * 2 // 3), end + 1)
    stops = [at for each in found if (at := each.end()) <= end]
    return stops[-1] if stops else _gap_before(text, end, max(last, end - _LEAD))


def _gap_before(text: str, place: int, earliest: int) -> int:
    """The last space or line break up to `place`, or `place` in a script that has no spaces."""
    gap = max(text.rfind(" ", earliest, place + 1), text.rfind("\n", earliest, place + 1))
    return gap if gap >= 0 else place
