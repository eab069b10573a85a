"""How a page presents itself as one day's."""

import re
from datetime import datetime
from enum import IntEnum

from otsing.model.document import Content
from otsing.parse import datelines

_MONTH_IN_PATH = re.compile(r"/(?:199\d|20\d\d)([-/])(?:0[1-9]|1[0-2])(?:\1\d\d)?[-/][^/]*[a-z%]")
# Many programs call every page an "article", so that type says nothing.
_POST_TYPES = re.compile(r"\w*(?:blog|socialmedia|forum)posting|\w*newsarticle")
_POST_FOLDER = re.compile(r"[/.](?:blogs?|news|posts?|press(?:-releases?)?)[/.]")
_FIGURE = re.compile(r"\d{1,4}")
_END_LINES = 6  # at either end of the main text, among which is a dateline
_LONGEST_DATELINE = 150  # characters, with a byline


class Dated(IntEnum):
    NOT = 0
    DECLARED = 1  # its markup calls it a post, as some programs do every page
    SHOWN = 2  # it shows its day of publication to readers
    BOTH = 3
    IN_ADDRESS = 4


def of_page(url: str, content: Content) -> Dated:
    """A date in the markup alone says little, since programs give one to every page."""
    if content.filetype != "html" or content.event_ends:
        return Dated.NOT
    if _MONTH_IN_PATH.search(url):
        return Dated.IN_ADDRESS
    if not (day := content.published):
        return Dated.NOT
    is_declared = any(map(_POST_TYPES.fullmatch, content.types)) or bool(_POST_FOLDER.search(url))
    lines = content.main_text.split("\n")
    ends = (*lines[:_END_LINES], *lines[-_END_LINES:], *content.other_text.split("\n"))
    is_shown = any(_shows(line, day) for line in ends if len(line) <= _LONGEST_DATELINE)
    return Dated(is_declared * Dated.DECLARED + is_shown * Dated.SHOWN)


def _shows(line: str, day: datetime) -> bool:
    """By its figures, which any language has. The day may be another in the site's time zone."""
    figures = set(map(int, _FIGURE.findall(line)))
    has_year = day.year in figures or {day.year % 100, day.month} <= figures
    if not has_year or figures.isdisjoint(range(max(1, day.day - 1), day.day + 2)):
        return False
    found = datelines.first_in(line)
    return not found or found[1] is not datelines.Kind.CHANGED
