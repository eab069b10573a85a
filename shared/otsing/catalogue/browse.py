"""The catalogue by category. It is read from its index, which a blocked page leaves at once."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from otsing.analysis.words import words
from otsing.catalogue.collation import sort_key
from otsing.index import fields
from otsing.model.catalogue import MAX_CATEGORIES, MAX_IN_CATEGORY, Entry

if TYPE_CHECKING:
    from otsing.index.view import IndexView

Json = dict[str, Any]
_SHOWN = (fields.URL, fields.ENTRY_TITLE, fields.ENTRY_DESCRIPTION, fields.CATEGORY)
_WORDS_TO_TELL = 200  # the language of some titles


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


def category(
    index: "IndexView",
    path: str = "",
    page: int = 1,
    size: int = 50,
    *,
    language: str | None = None,
) -> Category | None:
    """None if there is no such category, in any letter case. A page past the last has no entries.

    The order is that of `language`, or else of the language that the names are in.
    """
    counts = _counts(index)
    if (own_path := _as_spelt(path, counts)) is None:
        return None
    totals = _children(own_path, counts)
    titles = _titles(index, own_path) if size and counts.get(own_path) else {}
    language = language or _language_of(index, [*totals, *titles.values()])
    in_order = sorted(titles, key=lambda url: (sort_key(titles[url], language), url))
    return Category(
        own_path,
        total=counts.get(own_path, 0) + totals.total(),
        children=tuple(
            Child(name, f"{own_path}/{name}".lstrip("/"), totals[name])
            for name in sorted(totals, key=lambda name: sort_key(name, language))
        ),
        entries=_entries(index, in_order[(page - 1) * size : page * size]),
        page=page,
        pages=max(1, math.ceil(len(titles) / (size or 1))),
    )


def _counts(index: "IndexView") -> dict[str, int]:
    """The entries directly in each category. OpenSearch caches the answer."""
    categories = {"terms": {"field": fields.CATEGORY, "missing": "", "size": MAX_CATEGORIES}}
    answer = _search(index, {"match_all": {}}, size=0, aggs={"categories": categories})
    buckets = answer.get("aggregations", {}).get("categories", {}).get("buckets", [])
    return {bucket["key"]: bucket["doc_count"] for bucket in buckets}


def _as_spelt(typed: str, counts: Mapping[str, int]) -> str | None:
    if not (wanted := [level.strip() for level in typed.casefold().split("/") if level.strip()]):
        return ""
    beginnings = ("/".join(path.split("/")[: len(wanted)]) for path in counts)
    return next((path for path in beginnings if path.casefold().split("/") == wanted), None)


def _children(path: str, counts: Mapping[str, int]) -> Counter[str]:
    above = f"{path}/" if path else ""
    totals: Counter[str] = Counter()
    for below, count in counts.items():
        if below != path and below.startswith(above):
            totals[below.removeprefix(above).partition("/")[0]] += count
    return totals


def _titles(index: "IndexView", path: str) -> dict[str, str]:
    """All of a category's, by URL: without a plugin, OpenSearch sorts only by code point."""
    uncategorised = {"bool": {"must_not": {"wildcard": {fields.CATEGORY: "?*"}}}}
    answer = _search(
        index,
        {"term": {fields.CATEGORY: path}} if path else uncategorised,
        size=MAX_IN_CATEGORY,
        sort=[fields.URL, fields.ENTRY_TITLE],
        stored_fields="_none_",
    )
    return dict(hit["sort"] for hit in answer["hits"]["hits"])


def _language_of(index: "IndexView", names: Sequence[str]) -> str | None:
    said = words(" ".join(names[:_WORDS_TO_TELL]))[:_WORDS_TO_TELL]
    return index.analyzer().language_of(said) if names[1:] and said else None


def _entries(index: "IndexView", addresses: Sequence[str]) -> tuple[Entry, ...]:
    if not addresses:
        return ()
    answer = _search(index, {"terms": {fields.URL: addresses}}, size=len(addresses), _source=_SHOWN)
    sources = (hit["_source"] for hit in answer["hits"]["hits"])
    found = {x[fields.URL]: Entry(*(x.get(name) or "" for name in _SHOWN)) for x in sources}
    return tuple(found[url] for url in addresses if url in found)


def _search(index: "IndexView", query: Json, **options: Any) -> Json:
    return index.search_catalogue({"query": query, **options})
