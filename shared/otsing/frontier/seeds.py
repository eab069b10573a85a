"""Seeds: the URLs that the crawl starts from, and whose hosts make the default scope."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from otsing.frontier import freshness, hosts, order, records, referrals, robots
from otsing.frontier.robots import RobotsRecord
from otsing.model import urls
from otsing.model.host_record import HostRecord
from otsing.model.messages import Backfill
from otsing.model.row import IndexKey, Row
from otsing.model.settings import PUBLIC, CrawlSettings
from otsing.model.url_record import UrlRecord
from otsing.storage import Queue
from otsing.storage.rows import Change, Rows

PARTITION = "seeds"
IMPORT = "an import"  # the `via` of the front page of each host in a WARC file


@dataclass(frozen=True)
class Seed(Row):
    kind = "seed"

    url: str
    named: bool = True  # the operator gave this very host and port, so it may be private
    via: str = ""  # the seed that redirects here, or the bare domain name that it is a guess for

    @property
    def id(self) -> str:
        return urls.page_id(self.url)

    def index_key(self) -> IndexKey:
        return IndexKey(PARTITION, f"{urls.host(self.url)} {self.id}")


def listed(rows: Rows) -> list[Seed]:
    return list(rows.walk(Seed, PARTITION))


def on_host(rows: Rows, name: str) -> list[Seed]:
    return list(rows.walk(Seed, PARTITION, after=f"{name} ", before=f"{name}!"))


def public_urls(rows: Rows, host: str) -> list[str]:
    """Those of a host's seeds that anyone may be taken to know of.

    A redirect's target is only as public as the redirect, and an imported host as its file said.
    """
    found = [seed for seed in on_host(rows, host) if "://" not in seed.via]
    imported = rows.get_many(UrlRecord, [seed.id for seed in found if seed.via == IMPORT])
    private = {id for id, record in imported.items() if record.referral.audience != PUBLIC}
    return [seed.url for seed in found if seed.id not in private]


def inject(
    rows: Rows, tasks: Queue, seeds: Sequence[Seed], crawl: CrawlSettings, now: float
) -> None:
    """Put seeds in the frontier. One that gave no page before is tried again now."""
    names = {urls.host(seed.url) for seed in seeds}
    backfills = _backfills(rows, seeds, now)
    add_to_scope(rows, seeds)
    tasks.send([backfill.message() for backfill in backfills])

    def injected(number: int, seed: Seed) -> Change[UrlRecord]:
        def change(old: UrlRecord | None) -> UrlRecord:
            record = old or UrlRecord(seed.url, found_at=now, link_number=number)
            record = replace(freshness.resumed(record), seed=True, depth=0)
            if record.failures or not record.stored:
                record = freshness.due_now(record)
            return order.prioritised(record, crawl)

        return change

    robots.expire(rows, names, only_failed=True)
    changes = {seed.id: injected(number, seed) for number, seed in enumerate(seeds)}
    records.change(rows, changes, now, waking=names)
    referrals.process(tasks, referrals.name_publicly(rows, [seed.url for seed in seeds], now))


def add_to_scope(rows: Rows, seeds: Sequence[Seed]) -> None:
    """Record seeds and bring their hosts into the default scope. Nothing becomes due."""

    def recorded(seed: Seed) -> Change[Seed]:
        return lambda old: seed if seed.named or not old else old

    rows.change_many(Seed, {seed.id: recorded(seed) for seed in seeds})
    by_host = defaultdict(list)
    for seed in seeds:
        by_host[urls.host(seed.url)].append(seed)

    def seeded(name: str) -> Change[HostRecord]:
        def change(old: HostRecord | None) -> HostRecord:
            host = old or HostRecord(name)
            ports = _ports(by_host[name], host.trusted_ports)
            return replace(host, seeded=True, trusted_ports=ports)

        return change

    hosts.register(rows, by_host)
    rows.change_many(HostRecord, {name: seeded(name) for name in by_host})


def drop(rows: Rows, tasks: Queue, seeds: Sequence[Seed]) -> None:
    """Forget seeds. A host with none left leaves the default scope, and its pages the index."""
    dropped, names = {seed.id for seed in seeds}, {urls.host(seed.url) for seed in seeds}
    for name in names:
        _keep_only(rows, name, [seed for seed in on_host(rows, name) if seed.id not in dropped])
    rows.change_many(Seed, dict.fromkeys(dropped, lambda _: None))
    rows.change_many(
        UrlRecord, dict.fromkeys(dropped, lambda old: old and replace(old, seed=False))
    )
    tasks.send([Backfill(host=name).message() for name in names])


def _backfills(rows: Rows, seeds: Sequence[Seed], now: float) -> list[Backfill]:
    """A host that was out of scope, or down, has other URLs to take up again."""
    known = rows.get_many(HostRecord, {urls.host(seed.url) for seed in seeds})
    origins = rows.get_many(RobotsRecord, {urls.origin(seed.url) for seed in seeds})
    down = {urls.host(f"{origin}/") for origin, record in origins.items() if record.failures}
    return [
        Backfill(host=name, again_before=now, only_failed=True)
        for name, host in known.items()
        if name in down or not host.seeded
    ]


def _keep_only(rows: Rows, name: str, left: Sequence[Seed]) -> None:
    rows.change(
        HostRecord,
        name,
        lambda old: old and replace(old, seeded=bool(left), trusted_ports=_ports(left, ())),
    )


def _ports(seeds: Sequence[Seed], known: Collection[int]) -> tuple[int, ...]:
    return tuple(sorted({*known, *(urls.port(seed.url) for seed in seeds if seed.named)}))
