"""What a page asks of robots and browsers: meta robots, X-Robots-Tag and refresh."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from otsing.model import urls
from otsing.model.document import EVERY_ROBOT, MAX_SNIPPET, UNAVAILABLE_AFTER, Directives
from otsing.model.page import Page
from otsing.parse import dates

_OBEYED = {word: (word,) for word in ("noindex", "nofollow", "noarchive", "nosnippet")} | {
    "none": ("noindex", "nofollow"),
    "nocache": ("noarchive",),
}
_SNIPPET_LENGTH = re.compile(r"max-snippet:(\d{1,9})", re.ASCII)  # -1 sets no limit
# A date may have one comma of its own: "Friday, 25-Jun-10 15:00:00 PST".
_LAST_DAY = re.compile(r"unavailable[_-]after:(?=([^,;]{0,64})(,[^,;]{0,64})?)")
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
    name, parts = EVERY_ROBOT, list[str]()
    for part in line.split(","):
        named = _ADDRESSEE.match(part)
        if named and named[1] not in _TAKES_VALUE:
            yield name, ",".join(parts)
            name, part, parts = named[1], named[2], []
        parts.append(part)
    yield name, ",".join(parts)


def _words(value: str) -> Iterator[str]:
    """The directives that we obey, each in one spelling. One with a bad value is ignored."""
    value = ":".join(map(str.strip, value.lower().split(":")))
    for word in value.replace(",", " ").replace(";", " ").split():
        if word in _OBEYED:
            yield from _OBEYED[word]
        elif length := _SNIPPET_LENGTH.fullmatch(word):
            yield f"{MAX_SNIPPET}{int(length[1])}" if int(length[1]) else "nosnippet"
    for first, second in _LAST_DAY.findall(value):
        if moment := dates.read(first) or dates.read(first + second):
            yield UNAVAILABLE_AFTER + moment.isoformat()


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
