"""Google's partial responses: `fields=items(title,link),queries/nextPage` keeps only those."""

import re
from collections import deque
from collections.abc import Collection
from typing import Any

from otsing.search.limits import MAX_CHARACTERS, MAX_NESTING
from otsing.web.customsearch.parameters import invalid

Path = tuple[str, ...]

_SIGNS = frozenset("(),/")
_TOKEN = re.compile(r"[(),/]|[^(),/\s]+")


def paths(expression: str, known: Collection[str]) -> list[Path]:
    """`a/b,c(d,e)` is a/b, c/d and c/e. `known` are the names that a path may begin with."""
    tokens = deque(_TOKEN.findall(expression))
    try:
        found = _selection(tokens, ()) if len(expression) <= MAX_CHARACTERS else []
    except (IndexError, ValueError):
        found = []
    if tokens or not found:
        raise invalid("fields", "should be a selection such as items(title,link),queries/request")
    for first, *_ in found:
        if first != "*" and first not in known:
            raise invalid("fields", f"selects {first}, which an answer does not have")
    return found


def select(value: Any, wanted: list[Path]) -> Any:
    """The parts of a JSON value that the paths lead to, or None if they lead to nothing."""
    if () in wanted:
        return value
    if isinstance(value, list):
        items = [select(item, wanted) for item in value]
        return [item or {} for item in items] if any(items) else None
    kept = {}
    for name, part in value.items() if isinstance(value, dict) else ():
        below = [path[1:] for path in wanted if path[0] in (name, "*")]
        if below and (selected := select(part, below)) is not None:
            kept[name] = selected
    return kept or None


def _selection(tokens: deque[str], above: Path) -> list[Path]:
    found: list[Path] = []
    while not found or _take(tokens, ","):
        path = above
        while path == above or _take(tokens, "/"):
            path += (tokens.popleft(),)
        if _SIGNS.intersection(path) or len(path) > MAX_NESTING:
            raise ValueError(path)
        if _take(tokens, "("):
            found += _selection(tokens, path)
            if not _take(tokens, ")"):
                raise ValueError(path)
        else:
            found.append(path)
    return found


def _take(tokens: deque[str], sign: str) -> bool:
    if is_next := bool(tokens) and tokens[0] == sign:
        tokens.popleft()
    return is_next
