"""Lets discovered links into the frontier, with as few reads and writes as the order allows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from otsing.frontier import (
    audiences,
    budgets,
    filters,
    freshness,
    hosts,
    order,
    referrals,
    scope,
    traps,
)
from otsing.frontier.order import LinkingPage
from otsing.frontier.robots import RobotsFiles
from otsing.model import media, urls
from otsing.model.chunking import chunks
from otsing.model.clock import HOUR, Clock
from otsing.model.document import Link
from otsing.model.settings import PUBLIC, Order, Settings
from otsing.model.url_record import Cause, UrlRecord, UrlState
from otsing.storage import blocks
from otsing.storage.rows import Change, Rows

_BATCH = 2000

_Discovery = tuple[LinkingPage, int]  # a page, and the number of one of its links


class SeenUrls:
    """The URLs whose rows another link cannot change. Most links are a site's menu, over and over.

    It is only a cache. It is emptied every hour, since a row can expire.
    """

    _LIMIT = 100_000

    def __init__(self) -> None:
        self._best: dict[str, tuple[int, float]] = {}  # the depth and time that a link must beat
        self._since = 0.0

    def can_skip(self, url: str, depth: int, found_at: float) -> bool:
        best = self._best.get(url)
        return best is not None and (depth, found_at) >= best

    def add(self, records: Iterable[UrlRecord], crawl_order: Order) -> None:
        for record in records:
            if record.state is not UrlState.NEW:
                self._best[record.url] = (0, 0)
            elif crawl_order is Order.BFS:
                self._best[record.url] = (record.depth, record.found_at)

    def trim(self, now: float) -> None:
        if len(self._best) > self._LIMIT or now > self._since + HOUR:
            self._best, self._since = {}, now


class Admission:
    def __init__(
        self, rows: Rows, robots: RobotsFiles, seen: SeenUrls, settings: Settings, clock: Clock
    ) -> None:
        self._rows, self._robots, self._seen = rows, robots, seen
        self._settings, self._clock = settings, clock

    def admit(self, pages: Sequence[LinkingPage]) -> None:
        """Give the pages' unknown links a row, and the known ones their place in the order."""
        self._seen.trim(self._clock.now())
        found: dict[str, list[_Discovery]] = defaultdict(list)
        for page in pages:
            depth, at = page.record.depth + 1, page.fetched_at
            for number, link in enumerate(page.links):
                tells_more = link.modified or link.sitemap
                if link.follow and (tells_more or not self._seen.can_skip(link.url, depth, at)):
                    found[link.url].append((page, number))
        wanted = [url for url, each in found.items() if _is_sitemap(each) or not _by_looks(url)]
        outside = scope.outside(self._rows, self._settings, wanted)  # their rows are not read
        wanted = [url for url in wanted if url not in outside]
        for batch in chunks(wanted, _BATCH):
            records = self._admit({url: found[url] for url in batch})
            self._seen.add(records, self._settings.crawl.order)

    def admit_sitemaps(self, robots_url: str, sitemaps: Sequence[str]) -> None:
        now, links = self._clock.now(), tuple(Link(url, sitemap=True) for url in sitemaps)
        self.admit([LinkingPage(UrlRecord(robots_url), links, now)])
        if sitemaps and audiences.of_url(self._settings, robots_url) == PUBLIC:
            referrals.name_publicly(self._rows, sitemaps, now)

    def why_refused(self, url: str) -> Cause | None:
        """What would keep a link to this unknown URL from being followed."""
        rows, settings = self._rows, self._settings
        return (
            scope.refusals(rows, settings, [url]).get(url)
            or _by_looks(url)
            or (Cause.ROBOTS if self._disallowed([url]) else None)
            or budgets.refusals(rows, settings.crawl, [url]).get(url)
        )

    def _admit(self, found: dict[str, list[_Discovery]]) -> list[UrlRecord]:
        rows, crawl, now = self._rows, self._settings.crawl, self._clock.now()
        ids = {url: urls.page_id(url) for url in found}
        known = {record.url: record for record in rows.get_many(UrlRecord, ids.values()).values()}
        new = self._new_records({url: each for url, each in found.items() if url not in known})
        # Each of these would take a slot in its host's schedule, only to be turned away there.
        disallowed = self._disallowed(new.keys())

        def discovered(first: UrlRecord) -> Change[UrlRecord]:
            def change(old: UrlRecord | None) -> UrlRecord:
                record = old or first
                if _is_sitemap(found[first.url]):
                    record = freshness.as_sitemap(record)
                for page, number in found[first.url]:
                    if record.state is UrlState.NEW:
                        record = order.discovered(record, page, number, crawl)
                    elif record.visited_at < (page.links[number].modified or 0) <= now:
                        record = freshness.due_now(record)
                if not old and record.url in disallowed:
                    return freshness.gone(record, Cause.ROBOTS, now, crawl)
                return record

            return change

        changes = {ids[url]: discovered(record) for url, record in new.items()}
        for url, old in known.items():
            if (change := discovered(old))(old) != old:
                changes[ids[url]] = change
        updates = rows.update_many(UrlRecord, changes).values()
        records = [*(known | {new.url: new for _, new in updates if new}).values()]
        # Known URLs wake their hosts too, in case an earlier try was killed just before this line.
        waking = {record.host for record in records if record.is_due(now)}
        hosts.update(rows, now, waking=waking, counts=hosts.count_changes(updates))
        return records

    def _new_records(self, unknown: dict[str, list[_Discovery]]) -> dict[str, UrlRecord]:
        """For those of the URLs that are not blocked, in no trap and within the budgets."""
        blocked = blocks.blocked(self._rows, unknown.keys())
        by_page: dict[str, tuple[LinkingPage, list[str]]] = {}
        for url, discoveries in unknown.items():
            for page, _ in () if url in blocked else discoveries:
                by_page.setdefault(page.record.url, (page, []))[1].append(url)
        new: dict[str, UrlRecord] = {}
        for page, links in by_page.values():
            for url, record in new_records(self._settings, page, links).items():
                if url not in new or record.trap_budget > new[url].trap_budget:
                    new[url] = record
        over_budget = budgets.refusals(self._rows, self._settings.crawl, new)
        return {url: record for url, record in new.items() if url not in over_budget}

    def _disallowed(self, asked: Collection[str]) -> set[str]:
        name = self._settings.robot.name
        return self._robots.disallowed(self._rows, asked, name, self._clock.now())


def new_records(
    settings: Settings, page: LinkingPage, unknown: Sequence[str]
) -> dict[str, UrlRecord]:
    """The first rows for those of a page's unknown links that lead into no trap."""
    filtering = filters.inherited(page.record, unknown, (link.url for link in page.links))
    inherited = traps.inherited_budgets(page.record, page.text, unknown, page.links)
    referral = referrals.offer(settings, page.record)
    return {
        url: UrlRecord(
            url,
            trap_budget=budget,
            parent_text_hash=text_hash,
            filtering=filtering[url],
            referral=referral,
        )
        for url, (budget, text_hash) in inherited.items()
        if budget > 0 and url in filtering
    }


def _by_looks(url: str) -> Cause | None:
    """What speaks against following a link, in the URL alone."""
    if not media.is_worth_fetching(url):
        return Cause.NOT_A_PAGE
    return Cause.TRAP if traps.is_trap(url) else None


def _is_sitemap(discoveries: list[_Discovery]) -> bool:
    return any(page.links[number].sitemap for page, number in discoveries)
