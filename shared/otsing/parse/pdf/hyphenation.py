"""Words that a hyphen breaks at the end of a line.

Nothing in a PDF says whether the hyphen belongs to the word, as in "long-abandoned", or only to
the line, as in "extra-ordinary". So the likelier reading is shown, and the other is searchable too.
"""

import re
from typing import NamedTuple

# PDFium puts U+0002 or U+FFFE for such a hyphen. A form feed parts two pages.
_BREAK = re.compile(
    r"(?<![^\W_])([^\W_]{1,60}+)(?:[\x02\ufffe](?:\r?\n|\f)?|[-\u2010\xad] ?(?:\r?\n|\f) ?)"
    r"(?=([^\W_]{1,60}))"
)
_MARKS = re.compile("[\x02\ufffe]")
_WORDS = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_CONJUNCTIONS = frozenset({"and", "or", "ja", "või", "ning", "ega", "und", "oder", "и", "или"})
_CONTEXT = 40  # characters on each side of another reading, for phrases and snippets


class Mended(NamedTuple):
    text: str
    other_readings: list[str]  # each with a few words around it


def mend(text: str) -> Mended:
    breaks = list(_BREAK.finditer(text))
    # The words as the text spells them elsewhere.
    known = set(_WORDS.findall(_without(breaks, text).lower())) if breaks else set()
    pieces, doubts, done, size = [], [], 0, 0
    for found in breaks:
        joint, other = _joints(found[1], found[2], known)
        pieces += [text[done : found.end(1)], joint]
        size += found.end(1) - done
        if other is not None:
            doubts.append((size, size + len(joint), other))
        size += len(joint)
        done = found.end()
    mended = _MARKS.sub("-", "".join([*pieces, text[done:]]))
    return Mended(mended, [_in_context(mended, *doubt) for doubt in doubts])


def _without(breaks: list[re.Match[str]], text: str) -> str:
    starts = [0, *(found.end(2) for found in breaks)]
    ends = [*(found.start() for found in breaks), len(text)]
    return " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _joints(left: str, right: str, known: set[str]) -> tuple[str, str | None]:
    """What most likely stands between the two parts, and what else might."""
    first, second = left.lower(), right.lower()
    if first + second in known:
        return "", "-" if f"{first}-{second}" in known or {first, second} <= known else None
    if second in _CONJUNCTIONS:  # "pre- and post-war", but also "kirjuta-ja"
        return ("- ", "") if second != "ja" or first in known else ("", "- ")
    is_compound = (
        f"{first}-{second}" in known
        or {first, second} <= known
        or len(left) == 1
        or not (left[-1] + right[0]).isalpha()
        or (right[0].isupper() and not left.isupper())
    )
    return ("-", "") if is_compound else ("", "-")


def _in_context(text: str, start: int, end: int, joint: str) -> str:
    before = text[max(start - _CONTEXT, 0) : start].split()
    after = text[end : end + _CONTEXT].split()
    # A word at the edge of the window may have been cut.
    before = before[1:] or before if start > _CONTEXT else before
    after = after[:-1] or after if end + _CONTEXT < len(text) else after
    return " ".join(before) + joint + " ".join(after)
