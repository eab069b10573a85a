"""What the log keeps of a page's content, beside its blocks."""

import re
from datetime import datetime
from typing import NamedTuple

from otsing.linkgraph.hashing import number
from otsing.linkgraph.site import posts, sketches
from otsing.model.document import Content

_FIGURE = re.compile(r"\d+")
_FIRST_HEADINGS = 3  # among which is the one that the title repeats


class Facts(NamedTuple):
    title: str = ""
    heading: str = ""  # the page's own
    is_file: bool = False
    dated: int = 0  # a `posts.Dated`
    published: float | None = None
    modified: float | None = None  # by Last-Modified
    event_ends: float | None = None
    canonical: str | None = None
    language: str | None = None  # as declared
    sketch: str = ""  # of the main text
    # Hashes, which are 0 where there is nothing to hash.
    text: int = 0  # of all the text
    figures: int = 0  # of the numbers in the main text
    other_figures: int = 0
    image: int = 0


def of_page(url: str, content: Content) -> Facts:
    main, other = content.main_text, content.other_text
    return Facts(
        content.title,
        _heading(content),
        content.filetype != "html",
        posts.of_page(url, content),
        _seconds(content.published),
        _seconds(
            None if content.modified in (content.changed, content.published) else content.modified
        ),
        _seconds(content.event_ends),
        content.canonical,
        content.declared_language,
        sketches.sketch(main),
        number(main, other) if main or other else 0,
        _figures(main),
        _figures(other),
        number(content.image) if content.image else 0,
    )


def _heading(content: Content) -> str:
    first = content.headings[:_FIRST_HEADINGS]
    title = content.title.casefold()
    repeated = [heading for heading in first if heading.casefold() in title]
    return next(iter(repeated or first), "")


def _figures(text: str) -> int:
    figures = _FIGURE.findall(text)
    return number(" ".join(figures)) if figures else 0


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None
