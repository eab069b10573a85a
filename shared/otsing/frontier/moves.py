"""Redirects. Each hop is a URL of its own, so it meets scope, robots.txt and the delay anew."""

from collections.abc import Collection
from dataclasses import replace

from otsing.frontier import freshness, order, scope, seeds, traps
from otsing.model import host_record, urls
from otsing.model.settings import Settings
from otsing.model.url_record import UrlRecord
from otsing.storage.rows import Rows

MAX_HOPS = 10


def follow(
    rows: Rows, settings: Settings, source: UrlRecord, target: str, now: float, *, news: bool
) -> None:
    """Give a redirect's target the standing of its source.

    With `news` (the redirect is new, or it set a cookie), a target that gave no page before is
    worth another visit.
    """
    if source.seed:
        seeds.plant(rows, [seeds.Seed(target, named=False, via=source.url)])
    if traps.is_trap(target) or scope.refusals(rows, settings, [target]):
        return
    heir = UrlRecord(
        target,
        depth=source.depth,
        found_at=source.found_at,
        link_number=source.link_number,
        score=source.score,
        hops=source.hops + 1,
        allowance=source.allowance,
        parent_gist=source.parent_gist,
    )

    def change(old: UrlRecord | None) -> UrlRecord:
        record = freshness.unparked(old) if old else order.placed(heir, settings.crawl)
        if news and not record.stored:
            record = replace(freshness.hastened(record), hops=heir.hops)
        return replace(record, seed=record.seed or source.seed)

    rows.change(UrlRecord, heir.id, change)
    host_record.wake(rows, [heir.host], now)


def destinations(rows: Rows, asked: Collection[str]) -> dict[str, str]:
    """Where the known redirects lead, for those of these URLs that have moved."""
    reached = {url: url for url in asked}
    moving = set(asked)
    for _ in range(MAX_HOPS):
        records = rows.get_many(UrlRecord, {urls.page_id(reached[url]) for url in moving})
        moved = {record.url: record.moved_to for record in records.values() if record.moved_to}
        moving = {url for url in moving if reached[url] in moved}
        reached |= {url: moved[reached[url]] for url in moving}
    return {url: end for url, end in reached.items() if end != url}
