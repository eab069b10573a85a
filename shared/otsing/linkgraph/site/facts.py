"""What the log keeps of a page's content, beside its blocks."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile
from typing import NamedTuple

from otsing.linkgraph.hashing import number
from otsing.linkgraph.site import sketches
from otsing.linkgraph.site.blocks import LinkedLines
from otsing.model.document import Content, Link

# Many programs call every page an "article", so that type says nothing.
_POST_TYPES = re.compile(r"\w*(?:blog|socialmedia|forum)posting|\w*newsarticle")
_MONTH_IN_PATH = re.compile(r"/(?:199\d|20\d\d)([-/])(?:0[1-9]|1[0-2])(?:\1\d\d)?[-/][^/]*[a-z%]")
_FIGURE = re.compile(r"\d+")
_WORD = re.compile(r"[^\W\d_]{3,}")
_DAY_AND_YEAR = re.compile(
    r"\D*(?:[0-3]?\d\D+(?:[01]?\d\D+)?(?:199\d|20\d\d)|(?:199\d|20\d\d)\D+[01]?\d\D+[0-3]?\d)"
    r"(?:\D+\d\d?[:.]\d\d)?\D*"
)
_FIRST_HEADINGS = 3  # among which is the one that the title repeats
_FIRST_LINES = 4  # among which is a dateline
_LONGEST_DATELINE = 100  # characters, with a byline


class Facts(NamedTuple):
    title: str = ""
    heading: str = ""  # the page's own
    is_file: bool = False
    is_dated: bool = False  # it presents itself as one day's page
    published: float | None = None
    modified: float | None = None
    event_ends: float | None = None
    canonical: str | None = None
    language: str | None = None  # as declared
    sketch: str = ""  # of the main text
    # Hashes, which are 0 where there is nothing to hash.
    text: int = 0  # of all the text
    figures: int = 0  # of the numbers in the main text
    other_figures: int = 0


def of_page(url: str, content: Content, links: Sequence[Link]) -> Facts:
    is_file = content.filetype != "html"
    main, other = content.main_text, content.other_text
    return Facts(
        content.title,
        _heading(content),
        is_file,
        not (is_file or content.event_ends) and _is_dated(url, content, links),
        _seconds(content.published),
        _seconds(content.modified),
        _seconds(content.event_ends),
        content.canonical,
        content.declared_language,
        sketches.sketch(main),
        number(main, other) if main or other else 0,
        _figures(main),
        _figures(other),
    )


def _heading(content: Content) -> str:
    first = content.headings[:_FIRST_HEADINGS]
    title = content.title.casefold()
    repeated = [heading for heading in first if heading.casefold() in title]
    return next(iter(repeated or first), "")


def _is_dated(url: str, content: Content, links: Sequence[Link]) -> bool:
    """A date in the markup alone says little, since programs give one to every page."""
    if any(map(_POST_TYPES.fullmatch, content.types)) or _MONTH_IN_PATH.search(url):
        return True
    linked = LinkedLines(url, content, links)
    first = content.main_text.split("\n", _FIRST_LINES)[:_FIRST_LINES]
    own = list(takewhile(lambda x: not (linked.is_headline(x) and linked.target(x)), first))
    if any(map(_is_only_a_date, own)):
        return True
    day = content.published
    return bool(day and any(_shows(x, day) for x in (*own, *content.other_text.split("\n"))))


def _is_only_a_date(line: str) -> bool:
    """In any language: a day and a year, with no more words than a month and a weekday."""
    is_short = len(line) <= _LONGEST_DATELINE and len(_WORD.findall(line)) <= 2
    return is_short and ":" not in line[:-6] and bool(_DAY_AND_YEAR.fullmatch(line))


def _shows(line: str, day: datetime) -> bool:
    if len(line) > _LONGEST_DATELINE or str(day.year) not in line:
        return False
    return day.day in map(int, _FIGURE.findall(line))


def _figures(text: str) -> int:
    figures = _FIGURE.findall(text)
    return number(" ".join(figures)) if figures else 0


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None
