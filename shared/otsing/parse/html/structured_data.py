"""What a page says that it is, in JSON-LD, microdata and Open Graph."""

import json
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from turbohtml import Document

from otsing.parse import dates
from otsing.parse.limits import MAX_TYPES

Node = dict[str, Any]

_MAX_ITEMS = 30  # scripts, and elements with microdata, that are looked at
_MAX_JSON = 200_000  # characters of one script
_TYPE_NAME = re.compile(r"[a-z0-9_.]{1,60}$")  # the end of https://schema.org/Event, schema:Event
_EVENT = re.compile(r"event$|festival$|hackathon$|courseinstance$")
_WHOLE_DAY = len("2020-01-01")


class StructuredData:
    """Only the top-level items count. Those of comments, teasers and lists are nested deeper."""

    def __init__(self, document: Document) -> None:
        self.nodes = list(_json_ld(document))
        self._items = self.nodes + list(_microdata(document))

    def types(self, open_graph_type: str) -> tuple[str, ...]:
        names = (
            name for item in (*self._items, {"@type": open_graph_type}) for name in _types(item)
        )
        return tuple(dict.fromkeys(names))[:MAX_TYPES]

    def keywords(self) -> list[str]:
        return [text for node in self.nodes for text in _strings(node.get("keywords"))]

    def event_ends(self) -> datetime | None:
        """Of a page about one event, which may be on several days. A calendar has no end."""
        events = [item for item in self._items if any(map(_EVENT.search, _types(item)))]
        if len({str(event.get("name")) for event in events}) != 1:
            return None
        return max(filter(None, map(_end, events)), default=None)


def _json_ld(document: Document) -> Iterator[Node]:
    for script in document.select('script[type="application/ld+json"]')[:_MAX_ITEMS]:
        if len(text := script.text) <= _MAX_JSON:
            try:
                yield from _top_nodes(json.loads(text, strict=False))
            except (ValueError, RecursionError):
                continue


def _top_nodes(value: object) -> Iterator[Node]:
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, dict):
            yield each
            yield from _top_nodes(each.get("@graph") or each.get("mainEntity"))


def _microdata(document: Document) -> Iterator[Node]:
    """Each item in the form of JSON-LD: its types, and what `event_ends` needs."""
    for element in document.select("[itemtype]:not([itemprop])")[:_MAX_ITEMS]:
        item: Node = {"@type": (element.attr("itemtype") or "").split()}
        if any(map(_EVENT.search, _types(item))):
            for name in ("name", "startDate", "endDate"):
                if value := element.select_one(f"[itemprop~={name}]"):
                    item[name] = value.attr("content") or value.attr("datetime") or value.text
        yield item


def _types(item: Node) -> Iterator[str]:
    names = (_TYPE_NAME.search(text[-100:].strip().lower()) for text in _strings(item.get("@type")))
    return (name[0] for name in names if name)


def _strings(value: object) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]


def _end(event: Node) -> datetime | None:
    for written in _strings(event.get("endDate")) + _strings(event.get("startDate")):
        if (moment := dates.read(written)) and moment.year < datetime.max.year:
            return moment + timedelta(days=len(written.strip()) <= _WHOLE_DAY)
    return None
