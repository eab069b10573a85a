"""What a page says that it is, in JSON-LD and microdata."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cached_property
from html import unescape
from itertools import islice
from typing import Any

from turbohtml import Document

from otsing.model import urls
from otsing.parse import dates
from otsing.parse.limits import MAX_FIELD_TEXT, MAX_PROPERTIES, MAX_TYPES
from otsing.parse.text import label

Node = dict[str, Any]

_MAX_ITEMS = 30  # scripts, and elements with microdata, that are looked at
_MAX_JSON = 200_000  # characters of one script
_MAX_VALUES = 200  # at each step of a path
_MAX_DEPTH = 3  # of the paths that `properties` lists
_JSON_START = re.compile(r"[{[]")
_DECODER = json.JSONDecoder(strict=False)
_VOCABULARY = re.compile(r"^(?:https?://(?:www\.)?schema\.org/|schema:)")
_TYPE_NAME = re.compile(r"[A-Za-z0-9_.]{1,60}$")  # the end of https://schema.org/Event
_EVENT = re.compile(r"(?:Event|Festival|Hackathon|CourseInstance)$", re.IGNORECASE)
_OF_THE_SITE = re.compile(r"WebSite|BreadcrumbList|SiteNavigationElement|WP\w+|ImageObject")
_ROLES = ("author", "publisher", "creator", "provider", "organizer", "brand", "worksFor")
_NAMES_OF_AN_OBJECT = ("@value", "name", "value", "price", "url", "contentUrl")
_WHOLE_DAY = len("2020-01-01")


class StructuredData:
    """Only the top-level items count. Those of comments, teasers and lists are nested deeper."""

    def __init__(self, document: Document, url: str) -> None:
        self.nodes, self._url = list(_json_ld(document)), url
        self._items = self.nodes + list(_microdata(document))

    def types(self, open_graph_type: str) -> tuple[str, ...]:
        items = (*self._items, {"@type": open_graph_type})
        return tuple(dict.fromkeys(name.lower() for x in items for name in _types(x)))[:MAX_TYPES]

    def main_type(self) -> str | None:
        return next((name for item in self._own for name in _types(item)), None)

    def event_ends(self) -> datetime | None:
        """Of a page about one event, which may be on several days. A calendar has no end."""
        events = [item for item in self._items if any(map(_EVENT.search, _types(item)))]
        if len({str(event.get("name")) for event in events}) != 1:
            return None
        return max(filter(None, map(_end, events)), default=None)

    def values(self, path: str) -> list[str]:
        """Those of the first of the page's own items that has any, as of `offers.price`.

        A path may begin with a type, as `Course.name` does, to choose among all of the items.
        """
        steps = path.split(".")
        typed = [item for item in self._items if steps[0] in _types(item)]
        for item in typed or self._own:
            found: Iterable[object] = [item]
            for step in steps[1:] if typed else steps:
                nodes = (each for each in found if isinstance(each, dict))
                found = self._flattened([node.get(step) for node in nodes])
            if texts := list(filter(str.strip, map(_text, found))):
                return texts
        return []

    def properties(self) -> tuple[tuple[str, str], ...]:
        """Each path that `values` can follow, with its first value."""
        found: dict[str, str] = {}
        paths = (each for item in self._own for each in self._paths(item, ()))
        for path, text in islice(paths, 5 * MAX_PROPERTIES):
            if path not in found and text.strip():
                found[path] = label(text, MAX_FIELD_TEXT // 2)
        return tuple(found.items())[:MAX_PROPERTIES]

    def _paths(self, node: Node, above: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        for name, value in node.items():
            if name.isidentifier() and len(name) <= MAX_FIELD_TEXT:
                for each in self._flattened(value)[:1]:
                    if not isinstance(each, dict):
                        yield ".".join((*above, name)), _text(each)
                    elif len(above) + 1 < _MAX_DEPTH:
                        yield from self._paths(each, (*above, name))

    def _flattened(self, value: object) -> list[object]:
        """The values in any lists, with each reference by `@id` followed."""
        found = islice(_leaves(value), _MAX_VALUES)
        return [self._by_id.get(_id(each), each) for each in found]

    @cached_property
    def _by_id(self) -> dict[str, Node]:
        return {_id(node): node for node in self.nodes if _id(node) and len(node) > 1}

    @cached_property
    def _own(self) -> list[Node]:
        """The items about this page, and not about its site or its author. The subject is first."""
        in_roles = {
            _id(x) for item in self.nodes for role in _ROLES for x in _leaves(item.get(role))
        }

        def is_own(item: Node) -> bool:
            is_of_the_site = any(map(_OF_THE_SITE.fullmatch, _types(item))) or any(
                _is_front_page_of(self._url, address) for address in _strings(item.get("url"))[:1]
            )
            return not is_of_the_site and "@graph" not in item and _id(item) not in in_roles - {""}

        own = filter(is_own, self._items[:_MAX_VALUES])
        return sorted(own, key=_generality)


def _generality(item: Node) -> tuple[bool, bool]:
    """Most pages name their publisher and themselves, whatever their subject is."""
    names = list(_types(item))
    return any(x.endswith("Organization") for x in names), any(x.endswith("Page") for x in names)


def _is_front_page_of(page: str, address: str) -> bool:
    """Whether it is another page, and the front page of the page's site or of a domain above it."""
    url = urls.normalise(address)
    if url is None or url == page or url != f"{urls.origin(url)}/":
        return False
    return f".{urls.host(page)}".endswith(f".{urls.site(urls.host(url))}")


def _json_ld(document: Document) -> Iterator[Node]:
    for script in document.select('script[type*="ld+json" i]')[:_MAX_ITEMS]:
        text = script.text.replace("<![CDATA[", "", 1)
        # A comment's marks or a semicolon may stand around it.
        if len(text) <= _MAX_JSON and (start := _JSON_START.search(text)):
            try:
                yield from _top_nodes(_DECODER.raw_decode(text, start.start())[0])
            except (ValueError, RecursionError):
                continue


def _top_nodes(value: object) -> Iterator[Node]:
    for each in _leaves(value):
        if isinstance(each, dict):
            yield each
            yield from _top_nodes(each.get("@graph") or each.get("mainEntity"))


def _microdata(document: Document) -> Iterator[Node]:
    """Each item in the form of JSON-LD: its types, and what `event_ends` needs."""
    for element in document.select('[itemtype*="schema.org" i]:not([itemprop])')[:_MAX_ITEMS]:
        item: Node = {"@type": (element.attr("itemtype") or "").split()}
        if any(map(_EVENT.search, _types(item))):
            for name in ("name", "startDate", "endDate"):
                if value := element.select_one(f"[itemprop~={name}]"):
                    item[name] = value.attr("content") or value.attr("datetime") or value.text
        yield item


def _leaves(value: object) -> Iterator[object]:
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), list):
            waiting += reversed(each)
        elif each is not None:
            yield each


def _id(value: object) -> str:
    id = value.get("@id") if isinstance(value, dict) else None
    return id if isinstance(id, str) else ""


def _text(value: object) -> str:
    if isinstance(value, dict):
        inner = (value.get(name) for name in _NAMES_OF_AN_OBJECT)
        value = next((x for x in inner if isinstance(x, str | int | float)), "")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):  # with four decimals or more, no language takes it for thousands
        return re.sub(r"\.\d{3}$", r"\g<0>0", f"{Decimal(str(value)):f}")
    text = str(value)[: 20 * MAX_FIELD_TEXT].encode(errors="ignore").decode()  # JSON has half pairs
    return _VOCABULARY.sub("", unescape(text))


def _types(item: Node) -> Iterator[str]:
    names = (_TYPE_NAME.search(text[-100:].strip()) for text in _strings(item.get("@type")))
    return (name[0] for name in names if name)


def _strings(value: object) -> list[str]:
    return [value] if isinstance(value, str) else [x for x in _leaves(value) if isinstance(x, str)]


def _end(event: Node) -> datetime | None:
    for written in _strings(event.get("endDate")) + _strings(event.get("startDate")):
        if (moment := dates.read(written)) and moment.year < datetime.max.year:
            return moment + timedelta(days=len(written.strip()) <= _WHOLE_DAY)
    return None
