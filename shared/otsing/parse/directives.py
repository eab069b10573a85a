"""What a page asks of robots and browsers: meta robots, X-Robots-Tag and refresh."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from otsing.model import urls
from otsing.model.page import Page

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
_CANONICAL = re.compile(r"<([^<>]*)>[^<]*?;\s*rel\s*=\s*\"?canonical\b", re.IGNORECASE)


@dataclass(frozen=True)
class Directives:
    noindex: bool
    nofollow: bool
    noarchive: bool
    nosnippet: bool


@dataclass(frozen=True)
class Refresh:
    seconds: int
    url: str


def directives(page: Page, robot_name: str, metas: Iterable[tuple[str, str]] = ()) -> Directives:
    """The strictest of what the header and the (name, content) pairs tell this robot."""
    name = robot_name.lower()
    values = [content for addressee, content in metas if addressee in ("robots", name)]
    for line in page.headers.get("x-robots-tag", "").lower().splitlines():
        values += _addressed_to(name, line)
    words = set(re.split(r"[\s,;]", re.sub(r":\s+", ":", ",".join(values).lower())))
    words.update(*(_SYNONYMS[word] for word in words & _SYNONYMS.keys()))
    return Directives(
        noindex="noindex" in words,
        nofollow="nofollow" in words,
        noarchive="noarchive" in words,
        nosnippet="nosnippet" in words,
    )


def _addressed_to(name: str, line: str) -> Iterable[str]:
    """Of `noarchive, otherbot: noindex, nofollow`, all but the first are for otherbot alone."""
    ours = True
    for part in line.split(","):
        named = _ADDRESSEE.match(part)
        if named and named[1] not in _TAKES_VALUE:
            ours, part = named[1] in (name, "*", "robots"), named[2]
        if ours:
            yield part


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


def canonical_in_header(page: Page) -> str | None:
    """`Link: <...>; rel="canonical"`, the only way for a PDF to name its original."""
    found = _CANONICAL.search(page.headers.get("link", ""))
    return urls.normalise(found[1], page.url) if found else None
