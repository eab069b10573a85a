"""What a page asks of robots and browsers: meta robots, X-Robots-Tag and refresh."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from otsing.model import urls
from otsing.model.document import EVERY_ROBOT, Directives
from otsing.model.page import Page

_OBEYED = {"noindex", "nofollow", "noarchive", "nosnippet"}
_SYNONYMS = {
    "none": ("noindex", "nofollow"),
    "nocache": ("noarchive",),
    "max-snippet:0": ("nosnippet",),
}
# In X-Robots-Tag, any other word before a colon is the name of a robot.
_TAKES_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_ADDRESSEE = re.compile(r"\s*([a-z*][\w.-]*)\s*:(.*)")
# The HTML standard's "shared declarative refresh steps".
_REFRESH = re.compile(
    r"\s*+(?=[\d.])(\d{0,9})[\d.]*+(?:$|(?=[\s;,])\s*+[;,]?\s*+(?:url\s*+=\s*+)?(.*))",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


@dataclass(frozen=True)
class Refresh:
    seconds: int
    url: str


def of_page(page: Page, metas: Iterable[tuple[str, str]] = ()) -> Directives:
    """What X-Robots-Tag and the (name, content) pairs of meta tags tell each robot."""
    lines = page.headers.get("x-robots-tag", "").lower().splitlines()
    said = [*metas, *(pair for line in lines for pair in _in_header(line))]
    return Directives(
        frozenset(
            (EVERY_ROBOT if name == "robots" else name, word)
            for name, value in said
            for word in _words(value)
        )
    )


def _in_header(line: str) -> Iterator[tuple[str, str]]:
    """Of `noarchive, otherbot: noindex, nofollow`, all but the first are for otherbot alone."""
    name = EVERY_ROBOT
    for part in line.split(","):
        named = _ADDRESSEE.match(part)
        if named and named[1] not in _TAKES_VALUE:
            name, part = named[1], named[2]
        yield name, part


def _words(value: str) -> set[str]:
    words = set(re.split(r"[\s,;]", re.sub(r":\s+", ":", value.lower())))
    return words.union(*(_SYNONYMS[word] for word in words & _SYNONYMS.keys())) & _OBEYED


def refresh(value: str, base: str) -> Refresh | None:
    """None unless the value names somewhere to go."""
    found = _REFRESH.match(value)
    if found is None or not found[2]:
        return None
    target = found[2]
    if target[0] in "'\"":
        target = target[1:].partition(target[0])[0]
    url = urls.normalise(target, base)
    return Refresh(int(found[1] or 0), url) if url else None
