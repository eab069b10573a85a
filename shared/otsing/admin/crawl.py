"""Running a crawl, revisiting what is known, and pausing."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from otsing.admin import catalogue, seeds, status, targets, why
from otsing.admin.installation import Installation, Tick, no_tick
from otsing.admin.seeds import SeedCheck
from otsing.admin.status import Status
from otsing.connections import Connections
from otsing.frontier import freshness, hosts, records, redirects, robots
from otsing.frontier.admission import Admission, SeenUrls
from otsing.frontier.order import LinkingPage
from otsing.frontier.robots import RobotsFiles, RobotsRecord
from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.document import Link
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
    encoding: str | None = None,
    again: bool = False,
    overrides: Overrides | None = None,
    tick: Tick = no_tick,
) -> CrawlReport:
    """Add seeds, crawl until nothing is due, and leave everything searchable."""
    given = targets.all_seeds(addresses, seed_file, encoding)
    installation.refuse_demo()
    if (again or not given) and not _has_hosts(installation):
        raise OtsingError("There is nothing to crawl yet; name a seed: `otsing crawl URL`.")
    with _crawling(installation, overrides or {}) as connections:
        if not again:
            return _run(installation, given, tick)
        return _run(installation, [], tick, _revisit(connections, addresses, given))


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


def _run(
    installation: Installation, given: Sequence[Seed], tick: Tick, admitted: Sequence[Seed] = ()
) -> CrawlReport:
    """`admitted` are no seeds, but are reported on as seeds are."""
    connections, started = installation.connections(), time.monotonic()
    seeds.add(connections, given, tick)
    installation.crawl(tick)
    checks = seeds.check(connections.rows, [*given, *admitted])
    return CrawlReport(checks, status.status(connections), time.monotonic() - started)


def _revisit(
    connections: Connections, addresses: Sequence[str], given: Sequence[Seed]
) -> list[Seed]:
    """Make the given pages and hosts due, or all. Returns those that were not known."""
    rows = connections.rows
    bare = {urls.host(targets.url(x)) for x in addresses if targets.is_host(x)}
    bare |= {seed.via for seed in given if seed.via and targets.is_host(seed.via)}
    named = rows.get_many(HostRecord, bare | {f"www.{name}" for name in bare})
    pages = rows.get_many(UrlRecord, [seed.id for seed in given])
    known = {x.via or x.url for x in given if x.id in pages or urls.host(x.url) in named}
    new = _admit(connections, [seed for seed in given if (seed.via or seed.url) not in known])
    if not given:
        revisit_all(connections)
    revisit_hosts(connections, named)
    revisit_pages(connections, [record.url for record in pages.values()])
    return new


def _admit(connections: Connections, given: Sequence[Seed]) -> list[Seed]:
    """Take each address as a link to it would be taken, or else none of them."""
    rows, clock = connections.rows, connections.clock
    settings, files = control.read(rows).settings, RobotsFiles(connections.bucket)
    admission = Admission(rows, files, SeenUrls(), settings, clock)
    origins = rows.get_many(RobotsRecord, {urls.origin(seed.url) for seed in given})
    answering = {origin for origin, record in origins.items() if not record.failures}
    chosen: dict[str, Seed] = {}  # of an address's spellings, the one that its server answers to
    for seed in sorted(given, key=lambda seed: urls.origin(seed.url) not in answering):
        chosen.setdefault(seed.via or seed.url, seed)
    for name, seed in chosen.items():
        if cause := admission.why_refused(seed.url):
            raise OtsingError(
                f"{name} is not in the crawl: {why.outcome(UrlRecord(seed.url, cause=cause))}."
                " --again adds no seed; `otsing crawl URL` does."
            )
    now = clock.now()
    admission.admit([LinkingPage(UrlRecord(x.url), (Link(x.url),), now) for x in chosen.values()])
    return list(chosen.values())
