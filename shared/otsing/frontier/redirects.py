"""Redirects. Each hop is a URL of its own, so it meets scope, robots.txt and the delay anew."""

from collections.abc import Collection
from dataclasses import replace

from otsing.frontier import budgets, freshness, order, records, referrals, scope, seeds, traps
from otsing.model import urls
from otsing.model.settings import Settings
from otsing.model.url_record import Cause, UrlRecord
from otsing.storage.rows import Rows

MAX_HOPS = 10


def dead_end(source: UrlRecord, target: str | None, *, set_cookie: bool) -> Cause | None:
    """Why a redirect is not followed. One to itself is, if it has set a cookie."""
    if target is None:
        return Cause.BAD_REDIRECT
    if source.hops >= MAX_HOPS or (target == source.url and not set_cookie):
        return Cause.TOO_MANY_REDIRECTS
    return None


def follow(
    rows: Rows, settings: Settings, source: UrlRecord, target: str, now: float, *, changed: bool
) -> None:
    """Admit a redirect's target, with its source's place in the crawl order.

    If the redirect has `changed` or has set a cookie, a target that gave no page before is
    visited again.
    """
    if source.seed:
        seeds.add_to_scope(rows, [seeds.Seed(target, named=False, via=source.url)])
    if traps.is_trap(target) or scope.refusals(rows, settings, [target]):
        return
    first = UrlRecord(
        target,
        depth=source.depth,
        found_at=source.found_at,
        link_number=source.link_number,
        score=source.score,
        hops=source.hops + 1,
        trap_budget=source.trap_budget,
        parent_text_hash=source.parent_text_hash,
        filtering=source.filtering,
        referral=referrals.offer(settings, source),
    )
    is_over_budget = not source.seed and budgets.refusals(rows, settings.crawl, [target])
    if is_over_budget and not rows.get(UrlRecord, first.id):
        return

    def change(old: UrlRecord | None) -> UrlRecord:
        record = freshness.resumed(old) if old else order.prioritised(first, settings.crawl)
        if changed and (record.failures or record.is_due(now) or not record.stored):
            record = replace(freshness.due_now(record), hops=first.hops)
        record = freshness.as_sitemap(record) if source.sitemap else record
        return replace(record, seed=record.seed or source.seed)

    records.change(rows, {first.id: change}, now, waking=[first.host])


def destinations(rows: Rows, asked: Collection[str]) -> dict[str, str]:
    """Where the known redirects lead, for those of these URLs that have moved."""
    reached = {url: url for url in asked}
    moving = set(asked)
    for _ in range(MAX_HOPS):
        found = rows.get_many(UrlRecord, {urls.page_id(reached[url]) for url in moving})
        moved = {record.url: record.moved_to for record in found.values() if record.moved_to}
        moving = {url for url in moving if reached[url] in moved}
        reached |= {url: moved[reached[url]] for url in moving}
    return {url: end for url, end in reached.items() if end != url}
