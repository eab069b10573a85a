"""Seeds: the URLs that the crawl starts from, and whose hosts make the default scope."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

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

    @property
    def is_redirected(self) -> bool:
        return "://" in self.via

    @property
    def is_guess(self) -> bool:
        return self.via not in ("", IMPORT) and not self.is_redirected

    def index_key(self) -> IndexKey:
        return IndexKey(PARTITION, f"{urls.host(self.url)} {self.id}")


@dataclass(frozen=True)
class NewHosts(Row):
    """Those that have joined the default scope since stored pages' links were last followed."""

    kind = "new hosts"
    ID = "main"
    MOST = 100  # with so many, there may be others

    names: tuple[str, ...] = ()


def listed(rows: Rows) -> list[Seed]:
    return list(rows.walk(Seed, PARTITION))


def on_host(rows: Rows, name: str) -> list[Seed]:
    return list(rows.walk(Seed, PARTITION, after=f"{name} ", before=f"{name}!"))


def public_urls(rows: Rows, host: str) -> list[str]:
    """Those of a host's seeds that anyone may be taken to know of.

    A redirect's target is only as public as the redirect, and an imported host as its file said.
    """
    found = [seed for seed in on_host(rows, host) if not seed.is_redirected]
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
            guessed = seed.is_guess and (record.guessed or not old)
            record = replace(freshness.resumed(record), seed=True, depth=0, guessed=guessed)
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
        def change(old: Seed | None) -> Seed:
            if not old or seed.named:
                return seed
            # What the operator gave takes the place of what was derived, and never the reverse.
            is_given = not seed.via or (seed.is_guess and not old.is_guess and bool(old.via))
            return replace(seed, named=old.named) if is_given else old

        return change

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
    updates = rows.update_many(HostRecord, {name: seeded(name) for name in by_host})
    if joined := [name for name, (old, _) in updates.items() if not (old and old.seeded)]:
        rows.change(NewHosts, NewHosts.ID, partial(_with_hosts, joined))


def follow_to_new_hosts(rows: Rows, tasks: Queue, *, has_crawled: bool) -> None:
    """Links that led out of the scope when their pages were stored may now lead into it."""
    if not (seen := rows.get(NewHosts, NewHosts.ID)):
        return
    if has_crawled:
        names = seen.names if len(seen.names) < NewHosts.MOST else ()
        tasks.send([Backfill(follow=True, linked_hosts=names).message()])
    rows.change(NewHosts, NewHosts.ID, lambda old: None if old == seen else old)


def guesses(rows: Rows, among: Iterable[UrlRecord]) -> set[str]:
    """The ids of those that are only guesses for a bare domain name, and never gave a page."""
    found = rows.get_many(Seed, [x.id for x in among if x.seed and not x.confirmed_at])
    return {id for id, seed in found.items() if seed.is_guess}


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


def _with_hosts(joined: Sequence[str], old: NewHosts | None) -> NewHosts:
    names = dict.fromkeys([*(old.names if old else ()), *joined])
    return NewHosts(tuple(names)[-NewHosts.MOST :])


def _keep_only(rows: Rows, name: str, left: Sequence[Seed]) -> None:
    rows.change(
        HostRecord,
        name,
        lambda old: old and replace(old, seeded=bool(left), trusted_ports=_ports(left, ())),
    )


def _ports(seeds: Sequence[Seed], known: Collection[int]) -> tuple[int, ...]:
    return tuple(sorted({*known, *(urls.port(seed.url) for seed in seeds if seed.named)}))
