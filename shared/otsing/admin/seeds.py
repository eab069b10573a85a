"""Adding, listing and dropping seeds."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from otsing.connections import Connections
from otsing.frontier import freshness, order, robots_record, seeds
from otsing.frontier.robots_record import RobotsRecord
from otsing.frontier.seeds import Seed
from otsing.model import host_record, urls
from otsing.model.host_record import HostRecord
from otsing.model.messages import Backfill
from otsing.model.url_record import UrlRecord
from otsing.storage import control
from otsing.storage.rows import Change

_AT_ONCE = 1000


def add(connections: Connections, wanted: Sequence[str | Seed]) -> None:
    """Make seeds of these URLs. One that gave no page before is tried again now."""
    given = [Seed(each) if isinstance(each, str) else each for each in wanted]
    for start in range(0, len(given), _AT_ONCE):
        _add(connections, given[start : start + _AT_ONCE])


def listed(connections: Connections) -> list[Seed]:
    return list(connections.rows.walk(Seed, seeds.LANE))


def drop(connections: Connections, targets: Collection[str]) -> list[Seed]:
    """Drop the seeds with these URLs or on these sites, and those that they redirect to."""
    known = listed(connections)
    dropped: dict[str, Seed] = {}
    names = {urls.site(target) for target in targets}
    while found := {
        seed.url: seed
        for seed in known
        if seed.url not in dropped and names & {seed.url, seed.via, urls.site(urls.host(seed.url))}
    }:
        dropped |= found
        names = set(found)
    seeds.uproot(connections.rows, list(dropped.values()))
    connections.rows.change_many(
        UrlRecord,
        {seed.id: lambda old: old and replace(old, seed=False) for seed in dropped.values()},
    )
    hosts = {urls.host(url) for url in dropped}
    connections.queues.tasks.send([Backfill(host=host).message() for host in hosts])
    return list(dropped.values())


def _add(connections: Connections, given: Sequence[Seed]) -> None:
    rows, now = connections.rows, connections.clock.now()
    crawl = control.read(rows).settings.crawl
    hosts = {urls.host(seed.url) for seed in given}
    sweeps = _sweeps(connections, given, now)
    seeds.plant(rows, given)
    connections.queues.tasks.send([sweep.message() for sweep in sweeps])

    def planted(number: int, seed: Seed) -> Change[UrlRecord]:
        def change(old: UrlRecord | None) -> UrlRecord:
            record = old or UrlRecord(seed.url, found_at=now, link_number=number)
            record = replace(freshness.unparked(record), seed=True, depth=0)
            if record.failures or not record.stored:
                record = freshness.hastened(record)
            return order.placed(record, crawl)

        return change

    robots_record.expire(rows, hosts, only_failed=True)
    rows.change_many(UrlRecord, {seed.id: planted(at, seed) for at, seed in enumerate(given)})
    host_record.wake(rows, hosts, now)


def _sweeps(connections: Connections, given: Sequence[Seed], now: float) -> list[Backfill]:
    """A host that was out of scope, or down, has other URLs to take up again."""
    rows = connections.rows
    known = rows.get_many(HostRecord, {urls.host(seed.url) for seed in given})
    origins = rows.get_many(RobotsRecord, {urls.origin(seed.url) for seed in given})
    down = {urls.host(f"{origin}/") for origin, robots in origins.items() if robots.failures}
    return [
        Backfill(host=name, again_before=now, only_failed=True)
        for name, host in known.items()
        if name in down or not host.seeded
    ]
