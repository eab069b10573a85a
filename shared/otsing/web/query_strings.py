"""Query strings as `urlencode` writes them, in less time. A results page has eighty."""

import re
from collections.abc import Mapping
from functools import lru_cache
from urllib.parse import quote

_RESERVED = re.compile(r"[^\w.~ -]+", re.ASCII)
_quoted = lru_cache(maxsize=1024)(quote)


def query_string(parameters: Mapping[str, object]) -> str:
    """Without those that are None or empty."""
    given = [pair for pair in parameters.items() if pair[1] is not None and pair[1] != ""]
    return "&".join([f"{encoded(name)}={encoded(str(value))}" for name, value in given])


def encoded(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    return _RESERVED.sub(_percent_encoded, text).replace(" ", "+")


def _percent_encoded(run: re.Match[str]) -> str:
    return _quoted(run[0], "")
