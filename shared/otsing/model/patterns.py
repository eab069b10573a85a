"""The settings' URL patterns, in which `*` is any text and a final `$` the end."""

from collections.abc import Collection
from urllib.parse import unquote


def matches_any(patterns: Collection[str], url: str) -> bool:
    return any(_matches(pattern, url) or _matches(pattern, unquote(url)) for pattern in patterns)


def _matches(pattern: str, url: str) -> bool:
    *pieces, last = pattern.removesuffix("$").split("*")
    at = 0
    for piece in pieces:
        if (at := url.find(piece, at)) < 0:
            return False
        at += len(piece)
    return url[at:].endswith(last) if pattern.endswith("$") else last in url[at:]
