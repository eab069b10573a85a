"""The seven crawl orders, after Cho, Garcia-Molina and Page (1998).

Each turns what is known of a URL into a priority: text that sorts the most wanted first.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import unquote

from otsing.model import urls
from otsing.model.document import Link
from otsing.model.row import time_place
from otsing.model.settings import CrawlSettings, Order
from otsing.model.url_record import Shelf, UrlRecord
from otsing.storage.rows import Change, Rows

_DEEPEST = 0xFFFFF
_LINKER_MARK = 4
_MAX_LINKERS = 64  # a URL with more is at the front already, and each one costs a write
_DAMPING = 0.85
_STEM = 5  # words that begin alike count as one, in any language
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Source:
    """A page whose links are being added."""

    record: UrlRecord
    links: tuple[Link, ...]
    fetched_at: float
    text: str = ""

    @cached_property
    def stems(self) -> Counter[str]:
        return _stems(self.text)


def priority(record: UrlRecord, crawl: CrawlSettings) -> str:
    first_found = _when_found(record.depth, record.found_at, record.link_number)
    match crawl.order:
        case Order.BFS:
            return first_found
        case Order.DFS:
            return f"{max(_DEEPEST - record.depth, 0):05x}{record.link_number:05x}"
        case Order.LOCATION:
            return _location(record.url, crawl) + first_found
        case _:
            return f"{max(0, 0xFFFFFFFFFF - round(record.score * 10_000)):010x}{first_found}"


def placed(record: UrlRecord, crawl: CrawlSettings) -> UrlRecord:
    place = priority(record, crawl)
    return record if place == record.priority else replace(record, priority=place)


def sighted(record: UrlRecord, source: Source, number: int, crawl: CrawlSettings) -> UrlRecord:
    """An unvisited URL, once it has been seen as the link with this number in `source`."""
    depth, time = source.record.depth + 1, source.fetched_at
    if crawl.order is Order.BFS and record.priority:  # as for most links, so this is kept quick
        record = placed(record, crawl)
        if record.priority <= _when_found(depth, time, number):
            return record
    here = replace(record, depth=depth, found_at=time, link_number=number)
    best = min([record, here] if record.priority else [here], key=lambda r: priority(r, crawl))
    mark = source.record.id[:_LINKER_MARK]
    marks = {
        best.linkers[at : at + _LINKER_MARK] for at in range(0, len(best.linkers), _LINKER_MARK)
    }
    counts = mark not in marks and len(marks) < _MAX_LINKERS
    match crawl.order:
        case Order.BACKLINKS if counts:
            best = replace(best, score=best.score + 1, linkers=best.linkers + mark)
        case Order.PAGERANK if counts:
            # An estimate, until the next link analysis gives the true figure.
            share = _DAMPING * max(source.record.score, 1 - _DAMPING) / len(source.links)
            best = replace(best, score=best.score + share, linkers=best.linkers + mark)
        case Order.FORWARD_LINKS:
            best = replace(best, score=max(best.score, len(source.links)))
        case Order.SIMILARITY:
            best = replace(best, score=max(best.score, _promise(source, number, crawl.topic)))
    return placed(best, crawl)


def parsed(record: UrlRecord, links: int, crawl: CrawlSettings) -> UrlRecord:
    """A page's own forward links, once known, count instead of its linker's."""
    if crawl.order is not Order.FORWARD_LINKS:
        return record
    return placed(replace(record, score=links), crawl)


def stride(order: Order, pages: int) -> float:
    """How many new URLs may be under way and unparsed, where so many pages are known.

    More is faster; fewer lets each page's links have their say. Breadth first loses nothing.
    """
    return {Order.BFS: math.inf, Order.DFS: 1}.get(order, 1 + max(pages, 0) // 10)


def take_ranks(rows: Rows, ranks: Mapping[str, float]) -> None:
    """Order the waiting URLs by link analysis: each id's PageRank times the number of pages."""
    crawl = CrawlSettings(order=Order.PAGERANK)

    def ranked(rank: float) -> Change[UrlRecord]:
        return lambda old: (
            placed(replace(old, score=round(rank, 2)), crawl)
            if old and old.shelf in (Shelf.NEW, Shelf.AGAIN)
            else old
        )

    rows.change_many(UrlRecord, {id: ranked(rank) for id, rank in ranks.items()})


def _when_found(depth: int, time: float, link_number: int) -> str:
    return f"{min(depth, _DEEPEST):05x}{time_place(time)}{link_number:05x}"


def _location(url: str, crawl: CrawlSettings) -> str:
    name = "." + urls.host_name(urls.host(url))
    preferred = any(name.endswith("." + ending) for ending in crawl.preferred_endings)
    path = url.removeprefix(urls.origin(url))
    return f"{int(not preferred)}{min(path.count('/') + ('?' in path), 0xFF):02x}{len(path):04x}"


def _promise(source: Source, number: int, topic: str) -> float:
    """How likely a link leads to the topic: by its own words, its page's, and its ancestry."""
    wanted, link = _stems(topic), source.links[number]
    named = _stems(f"{link.text} {unquote(link.url)}")
    in_link = sum(stem in named for stem in wanted) / max(len(wanted), 1)
    # Each word's share saturates, so that a page about the topic beats one that mentions it.
    usual = 1 + source.stems.total() / 200
    in_page = sum(source.stems[stem] / (source.stems[stem] + usual) for stem in wanted)
    return 2 * in_link + in_page / max(len(wanted), 1) + source.record.score / 5


def _stems(text: str) -> Counter[str]:
    return Counter(word[:_STEM] for word in _WORD.findall(text.casefold()))
