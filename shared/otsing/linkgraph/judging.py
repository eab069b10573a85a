"""Between the tables and the rules in `site`: rows become pages, and their signals rows."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from pydantic import TypeAdapter

from otsing.linkgraph.hashing import number
from otsing.linkgraph.site import analysis, duplicates
from otsing.linkgraph.site.facts import Facts
from otsing.linkgraph.site.page import Menu, Page, Text
from otsing.model.signals import Anchor, Signals

Record = Mapping[str, Any]


def site(rows: Sequence[Record], now: float) -> Iterator[dict[str, Any]]:
    """From one site's rows of `site_queries.EVIDENCE` to those of the table "concluded"."""
    pages = {_page(row): row for row in sorted(rows, key=itemgetter("url")) if row["facts"]}
    analysis.conclude(list(pages), now)
    site_rank = max((page.signals.rank for page in pages), default=0)
    for page, row in pages.items():
        ends, canonical = page.facts.event_ends, page.facts.canonical
        yield _signals_row(page.url, page.signals) | {
            "event_ends": ends if ends and ends >= now else None,
            "audience": row["audience"],
            "name": number(row["audience"], duplicates.name(page)),
            "canonical": number(canonical) if canonical else None,
            "facts": row["facts"],
            "text": json.dumps(page.text),
            "site_rank": site_rank,
        }
    yield from (_signals_row(row["url"], _by_links(row)) for row in rows if not row["facts"])


def namesakes(rows: Sequence[Record], now: float) -> Iterator[dict[str, Any]]:
    """From one name's rows of `site_queries.NAMESAKES` to those of the table "grouped"."""
    site_ranks = {
        Page(
            row["url"],
            Facts(*json.loads(row["facts"])),
            Text(*json.loads(row["text"])),
            signals=decode(row["signals"]) or Signals(),
        ): row["site_rank"]
        for row in rows
    }
    for page, signals in duplicates.grouped(list(site_ranks), site_ranks):
        yield _signals_row(page.url, signals)


def decode(signals: str | None) -> Signals | None:
    return _adapter().validate_json(signals) if signals else None


def _page(row: Record) -> Page:
    levels = (line.split(" ", 1) for line in _lines(row["menu"]))
    return Page(
        row["url"],
        Facts(*json.loads(row["facts"])),
        Text(*(row[field] or 0 for field in Text._fields)),
        {text: Menu(int(level)) for level, text in levels},
        row["nearer_links"] or 0,
        _by_links(
            row, clicks=row["clicks"], template=tuple(map(int, (row["blocks"] or "").split()))
        ),
    )


def _by_links(row: Record, **others: Any) -> Signals:
    lines = (line.split(" ", 2) for line in _lines(row["anchors"]))
    anchors = [Anchor(text, int(sites), int(inside)) for sites, inside, text in lines]
    anchors.sort(key=lambda anchor: (-anchor.sites, -anchor.inside, anchor.text))
    return Signals(row["step"] or 0, row["sites"] or 0, tuple(anchors), **others)


def _lines(text: str | None) -> list[str]:
    return text.split("\n") if text else []


def _signals_row(url: str, signals: Signals) -> dict[str, Any]:
    encoded = _adapter().dump_json(signals, exclude_defaults=True).decode()
    return {"page": number(url), "url": url, "signals": None if encoded == "{}" else encoded}


@cache
def _adapter() -> TypeAdapter[Signals]:
    return TypeAdapter(Signals)
