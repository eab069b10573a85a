"""Which of a page's text is embedded: its lead, and the start of each of its longest sections."""

from collections.abc import Sequence
from itertools import pairwise

from otsing.model.document import Content

LEAD_TOKENS = 64
SECTION_TOKENS = 32
_CHARACTERS_PER_TOKEN = 7  # more than any language averages, so the limit in tokens is what cuts
_MAX_SECTIONS = 8
_MIN_SECTION = 300  # characters; a shorter one is a note or a label


def passages_of(content: Content) -> tuple[str, ...]:
    """The lead comes first. A page with no text has no passages."""
    lines = (content.main_text or content.other_text).split("\n")
    if lines[0] in content.title:
        del lines[0]
    title = content.title and f"{content.title}."
    if not (lead := _start([title, content.description, *lines], LEAD_TOKENS)):
        return ()
    headings = set(content.headings) - {""}
    starts = [number for number, line in enumerate(lines) if line in headings]
    sections = [" ".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]
    longest = sorted(sections, key=len, reverse=True)[:_MAX_SECTIONS]
    others = (_start([each], SECTION_TOKENS) for each in longest if len(each) > _MIN_SECTION)
    return lead, *filter(None, others)


def _start(parts: Sequence[str], tokens: int) -> str:
    limit = tokens * _CHARACTERS_PER_TOKEN
    words = " ".join(parts).split(maxsplit=limit)[:limit]
    return " ".join(words)[:limit]
