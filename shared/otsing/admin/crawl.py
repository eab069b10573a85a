"""Running a crawl, revisiting what is known, and pausing."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from otsing.admin import catalogue, seeds, status, targets
from otsing.admin.installation import Installation, Tick, no_tick
from otsing.admin.seeds import SeedCheck
from otsing.admin.status import Status
from otsing.connections import Connections
from otsing.frontier import freshness, hosts, records, redirects, robots
from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.model.host_record import HostRecord
from otsing.model.messages import Backfill
from otsing.model.url_record import UrlRecord
from otsing.storage import control

Overrides = Mapping[str, str | int | float]  # of [crawl], for one crawl


@dataclass(frozen=True)
class CrawlReport:
    seeds: list[SeedCheck]
    status: Status
    seconds: float

    @property
    def reached_none(self) -> bool:
        return bool(self.seeds) and not any(each.reached for each in self.seeds)


def crawl(
    installation: Installation,
    addresses: Sequence[str] = (),
    seed_file: Path | None = None,
    *,
    again: bool = False,
    overrides: Overrides | None = None,
    tick: Tick = no_tick,
) -> CrawlReport:
    """Add seeds, crawl until nothing is due, and leave everything searchable."""
    given = targets.all_seeds(addresses, seed_file)
    installation.refuse_demo()
    if not given and not _has_hosts(installation):
        raise OtsingError("There is nothing to crawl yet; name a seed: `otsing crawl URL`.")
    with _crawling(installation, overrides or {}) as connections:
        new = _revisit(connections, addresses, given) if again else given
        return _run(installation, new, tick)


def keep_crawling(
    installation: Installation,
    given: Sequence[Seed],
    overrides: Overrides,
    *,
    on_start: Callable[[], None],
    on_checked: Callable[[list[SeedCheck]], None],
    tick: Tick = no_tick,
) -> None:
    """Add seeds, and crawl for good. `on_checked` hears of them when the crawl first rests."""
    installation.refuse_demo()
    with _crawling(installation, overrides) as connections:
        seeds.add(connections, given, tick)
        on_start()
        unchecked, next_at = list(given), 0.0

        def watch() -> None:
            nonlocal next_at
            if unchecked and time.monotonic() > next_at:
                next_at = time.monotonic() + 1
                if not hosts.any_active(connections.rows):
                    on_checked(seeds.check(connections.rows, unchecked))
                    unchecked.clear()
            tick()

        installation.keep_crawling(watch)


def crawl_demo(
    installation: Installation, fronts: Sequence[str], catalogue_file: Path, tick: Tick = no_tick
) -> CrawlReport:
    with _crawling(installation, {}) as connections:
        catalogue.store(connections, catalogue.read(catalogue_file))
        revisit_all(connections)  # an earlier run may have been cut off, or had other pages
        return _run(installation, [Seed(url) for url in fronts], tick)


def set_paused(installation: Installation, paused: bool) -> None:
    control.change(installation.connections(index=False).rows, paused=paused)


def revisit_all(connections: Connections) -> None:
    connections.queues.tasks.send([Backfill(again_before=connections.clock.now()).message()])


def revisit_hosts(connections: Connections, names: Collection[str]) -> None:
    now = connections.clock.now()
    connections.queues.tasks.send([Backfill(host=x, again_before=now).message() for x in names])


def revisit_pages(connections: Connections, wanted: Collection[str]) -> None:
    """These pages, and those that they redirect to."""
    rows = connections.rows
    every = {*wanted, *redirects.destinations(rows, wanted).values()}
    known = rows.get_many(UrlRecord, [urls.page_id(url) for url in every])
    names = {record.host for record in known.values()}
    robots.expire(rows, names)
    changes = dict.fromkeys(known, lambda old: old and freshness.due_now(old))
    records.change(rows, changes, connections.clock.now(), waking=names)


def _has_hosts(installation: Installation) -> bool:
    return installation.exists and hosts.any_known(installation.connections(index=False).rows)


@contextmanager
def _crawling(installation: Installation, overrides: Overrides) -> Iterator[Connections]:
    """The overrides hold until the block ends."""
    installation.apply_settings(overrides)
    installation.expect_crawl()
    connections = installation.connections()
    try:
        yield connections
    finally:
        control.change(connections.rows, overrides={})


def _run(installation: Installation, given: Sequence[Seed], tick: Tick) -> CrawlReport:
    connections, started = installation.connections(), time.monotonic()
    seeds.add(connections, given, tick)
    installation.crawl(tick)
    checks = seeds.check(connections.rows, given)
    return CrawlReport(checks, status.status(connections), time.monotonic() - started)


def _revisit(
    connections: Connections, addresses: Sequence[str], given: Sequence[Seed]
) -> list[Seed]:
    """Make the given pages and hosts due, or all. Returns those unknown, which become seeds."""
    if not given:
        revisit_all(connections)
    rows, bare = (
        connections.rows,
        {urls.host(targets.url(x)) for x in addresses if targets.is_host(x)},
    )
    bare |= {seed.via for seed in given if seed.via and targets.is_host(seed.via)}
    named = rows.get_many(HostRecord, bare | {f"www.{name}" for name in bare})
    pages = rows.get_many(UrlRecord, [seed.id for seed in given])
    revisit_hosts(connections, named)
    revisit_pages(connections, [record.url for record in pages.values()])
    known = {
        seed.via or seed.url for seed in given if seed.id in pages or urls.host(seed.url) in named
    }
    return [seed for seed in given if (seed.via or seed.url) not in known]
