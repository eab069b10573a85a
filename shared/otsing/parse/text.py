"""Text as the index gets it: single spaces, no control characters, no endless words."""

import re
from collections.abc import Iterable
from itertools import islice

from otsing.parse.limits import MAX_KEYWORD, MAX_KEYWORDS, MAX_TEXT, MAX_TITLE, MAX_WORD

_CONTROLS = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\ufeff]")  # and the soft hyphen
# From U+0E00 on come the scripts that put no spaces between words. Punctuation ends a word too.
WORD_CHARACTER = r"[^\W\u0e00-\U0010ffff]"
_LONG_WORD = re.compile(rf"(?<!{WORD_CHARACTER})({WORD_CHARACTER}{{{MAX_WORD}}}){WORD_CHARACTER}++")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")
_FIRST_LINE = re.compile(r"\w[^\r\n]*")
_KEYWORD = re.compile("[^,;\n，、；،]+")
_LANGUAGE = re.compile(r"\s*([a-z]{2,3})(?![a-z])")


def tidy(text: str) -> str:
    """One line."""
    if len(text) <= MAX_WORD and text.isprintable() and "  " not in text:
        return text.strip()  # as most links and labels are
    line = " ".join(text[: 2 * MAX_TEXT].split())
    if not line.isprintable():
        line = " ".join(_CONTROLS.sub("", line).split())
    if len(line) > MAX_WORD and _may_have_a_long_word(line):
        line = _LONG_WORD.sub(r"\1", line)
    return line


def _may_have_a_long_word(line: str) -> bool:
    """A word of over MAX_WORD characters fills one of these steps."""
    step = MAX_WORD // 2
    return any(line.find(" ", at, at + step) < 0 for at in range(0, len(line) - step + 1, step))


def label(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words if it has several."""
    if len(text) <= limit:
        return tidy(text)
    line = tidy(text.lstrip()[: 20 * limit])
    if len(line) <= limit:
        return line
    return line[: limit + 1].rsplit(" ", 1)[0][:limit]


def language_code(tag: str) -> str | None:
    """`et` of `et-EE`, `ET` and `et_EE`."""
    found = _LANGUAGE.match(tag.lower())
    return found[1] if found else None


def keywords(lists: Iterable[str]) -> tuple[str, ...]:
    """The distinct keywords in some lists of them."""
    written = (found[0] for each in lists for found in _KEYWORD.finditer(each))
    labels = (label(each, MAX_KEYWORD) for each in islice(written, 10 * MAX_KEYWORDS))
    return tuple(dict.fromkeys(filter(None, labels)))[:MAX_KEYWORDS]


def paragraphs(texts: Iterable[str]) -> str:
    """A single line break is only wrapping, and must not part a phrase."""
    parts = (tidy(part) for text in texts for part in _PARAGRAPH_BREAK.split(text[:MAX_TEXT]))
    return "\n".join(filter(None, parts))[:MAX_TEXT]


def first_line(text: str) -> str:
    found = _FIRST_LINE.search(text, endpos=10_000)
    return label(found[0], MAX_TITLE // 2) if found else ""
