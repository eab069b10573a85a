"""The catalogue by category. It is read from its index, which a blocked page leaves at once."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from otsing.index import fields
from otsing.model.catalogue import MAX_CATEGORIES, MAX_IN_CATEGORY, Entry

if TYPE_CHECKING:
    from otsing.index.index import PageIndex


@dataclass(frozen=True)
class Child:
    name: str
    path: str
    total: int  # entries in it or below it


@dataclass(frozen=True)
class Category:
    path: str  # "" is the top
    total: int
    children: tuple[Child, ...]
    entries: tuple[Entry, ...]  # one page of those directly in it, by title
    page: int
    pages: int


def category(index: "PageIndex", path: str = "", page: int = 1, size: int = 50) -> Category | None:
    """None if there is no such category. A page past the last has no entries."""
    path = path.strip("/")
    start = min((page - 1) * size, MAX_IN_CATEGORY)
    answer = index.search_catalogue(_request(path, start, min(size, MAX_IN_CATEGORY - start)))
    buckets = answer.get("aggregations", {}).get("categories", {}).get("buckets", [])
    counts = {bucket["key"]: bucket["doc_count"] for bucket in buckets}
    if path and not counts:
        return None
    return Category(
        path,
        total=sum(counts.values()),
        children=_children(path, counts),
        entries=tuple(_entry(hit["_source"]) for hit in answer["hits"]["hits"]),
        page=page,
        pages=max(1, math.ceil(counts.get(path, 0) / size)),
    )


def _request(path: str, start: int, size: int) -> dict[str, Any]:
    if path:
        here: dict[str, Any] = {"term": {fields.CATEGORY: path}}
        within = {"bool": {"should": [here, {"prefix": {fields.CATEGORY: f"{path}/"}}]}}
    else:
        here = {"bool": {"must_not": {"wildcard": {fields.CATEGORY: "?*"}}}}
        within = {"match_all": {}}
    categories = {"field": fields.CATEGORY, "missing": "", "size": MAX_CATEGORIES}
    return {
        "query": within,
        "aggs": {"categories": {"terms": categories}},
        "post_filter": here,
        "sort": [fields.ENTRY_TITLE, fields.URL],
        "from": start,
        "size": size,
    }


def _children(path: str, counts: Mapping[str, int]) -> tuple[Child, ...]:
    above = f"{path}/" if path else ""
    totals: Counter[str] = Counter()
    for below, count in counts.items():
        if below != path:
            totals[below.removeprefix(above).partition("/")[0]] += count
    return tuple(
        Child(name, above + name, totals[name]) for name in sorted(totals, key=str.casefold)
    )


def _entry(source: Mapping[str, str]) -> Entry:
    names = (fields.URL, fields.ENTRY_TITLE, fields.ENTRY_DESCRIPTION, fields.CATEGORY)
    return Entry(*(source.get(name) or "" for name in names))
