"""Lets links into the frontier, with as few reads and writes as the crawl order allows."""

from collections import defaultdict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from otsing.connections import Connections
from otsing.frontier import freshness, order, robots_file, scope, traps
from otsing.frontier.order import Source
from otsing.model import host_record, media, urls
from otsing.model.causes import Cause
from otsing.model.settings import Order, Settings
from otsing.model.url_record import Shelf, UrlRecord
from otsing.storage import Table
from otsing.storage.rows import Change

_REMEMBERED = 100_000
_BATCH = 2000
_Sighting = tuple[Source, int]

# Most links are a site's menu, over and over. This holds the URLs that a further sighting cannot
# change, unless it is shallower or earlier than the (depth, time) given.
_settled: WeakKeyDictionary[Table, dict[str, tuple[int, float]]] = WeakKeyDictionary()


def refusal(url: str) -> Cause | None:
    """What speaks against following a link, in the URL alone."""
    if not media.is_worth_fetching(url):
        return Cause.NOT_A_PAGE
    return Cause.TRAP if traps.is_trap(url) else None


def admit(connections: Connections, settings: Settings, sources: Sequence[Source]) -> None:
    settled = _settled.setdefault(connections.table, {})
    sightings: dict[str, list[_Sighting]] = defaultdict(list)
    for source in sources:
        standing = (source.record.depth + 1, source.fetched_at)
        for number, link in enumerate(source.links):
            known = settled.get(link.url)
            if link.follow and (known is None or standing < known or link.modified):
                sightings[link.url].append((source, number))

    wanted = [url for url, seen in sightings.items() if _is_sitemap(seen) or not refusal(url)]
    for start in range(0, len(wanted), _BATCH):
        batch = {url: sightings[url] for url in wanted[start : start + _BATCH]}
        records = _admit(connections, settings, batch)
        if len(settled) > _REMEMBERED:
            settled.clear()
        for record in records:
            if record.shelf is not Shelf.NEW:
                settled[record.url] = (0, 0)
            elif settings.crawl.order is Order.BFS:
                settled[record.url] = (record.depth, record.found_at)


def _admit(
    connections: Connections, settings: Settings, sightings: dict[str, list[_Sighting]]
) -> list[UrlRecord]:
    rows, now = connections.rows, connections.clock.now()
    ids = {url: urls.page_id(url) for url in sightings}
    known = {record.url: record for record in rows.get_many(UrlRecord, ids.values()).values()}
    unknown = [url for url in sightings if url not in known]
    refused = scope.refusals(rows, settings, unknown)
    fresh = _fresh({url: sightings[url] for url in unknown if url not in refused})
    # These would each take a slot of their host's, only to be turned away.
    barred = robots_file.disallowed(connections, settings.robot.name, fresh.keys())

    def seen(first: UrlRecord) -> Change[UrlRecord]:
        def change(old: UrlRecord | None) -> UrlRecord:
            record = old or first
            for source, number in sightings[first.url]:
                if record.shelf is Shelf.NEW:
                    record = order.sighted(record, source, number, settings.crawl)
                elif record.visited_at < (source.links[number].modified or 0) <= now:
                    record = freshness.hastened(record)
            if not old and record.url in barred:
                return freshness.gone(record, Cause.ROBOTS, now, settings.crawl)
            return record

        return change

    changes = {ids[url]: seen(record) for url, record in fresh.items()}
    changes |= {ids[url]: seen(old) for url, old in known.items() if seen(old)(old) != old}
    changed = rows.change_many(UrlRecord, changes)
    records = [*(known | {new.url: new for new in changed.values() if new}).values()]
    # Known URLs wake their hosts too, in case an earlier try was killed just before this line.
    host_record.wake(rows, {record.host for record in records if record.is_due(now)}, now)
    return records


def _fresh(sightings: dict[str, list[_Sighting]]) -> dict[str, UrlRecord]:
    """Records for the unknown URLs that lead into no trap."""
    by_source: dict[str, tuple[Source, list[str]]] = {}
    for url, seen in sightings.items():
        for source, _ in seen:
            by_source.setdefault(source.record.url, (source, []))[1].append(url)
    fresh: dict[str, UrlRecord] = {}
    for source, links in by_source.values():
        for url, (allowance, gist) in traps.hand_down(source.record, source.text, links).items():
            if allowance > (fresh[url].allowance if url in fresh else 0):
                fresh[url] = UrlRecord(url, allowance=allowance, parent_gist=gist)
    return fresh


def _is_sitemap(sightings: list[_Sighting]) -> bool:
    return any(source.links[number].sitemap for source, number in sightings)
