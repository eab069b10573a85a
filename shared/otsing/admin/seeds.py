"""Adding, checking and dropping seeds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from otsing.admin import targets
from otsing.admin.installation import Installation, Tick, no_tick
from otsing.admin.why import outcome
from otsing.connections import Connections
from otsing.frontier import holds, redirects, seeds
from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.document import Rejection
from otsing.model.errors import OtsingError
from otsing.model.url_record import Cause, UrlRecord
from otsing.storage import control
from otsing.storage.rows import Rows

_AT_ONCE = 1000


@dataclass(frozen=True)
class SeedCheck:
    name: str  # as the operator wrote it
    reached: bool
    problem: str = ""  # why it gave no page, which a seed that was reached may also have


def add(connections: Connections, wanted: Sequence[str | Seed], tick: Tick = no_tick) -> None:
    """Make seeds of these URLs.

    One that gave no page before is tried again now, as are held pages and failing logins.
    """
    given = [Seed(each) if isinstance(each, str) else each for each in wanted]
    rows, tasks = connections.rows, connections.queues.tasks
    settings = control.read(rows).settings
    crawl, retries = settings.crawl, holds.retries(rows, settings, connections.clock.now())
    tasks.send([backfill.message() for backfill in retries])
    for start in range(0, len(given), _AT_ONCE):
        seeds.inject(rows, tasks, given[start : start + _AT_ONCE], crawl, connections.clock.now())
        tick()


def listed(installation: Installation) -> list[tuple[Seed, SeedCheck]]:
    rows = installation.connections(index=False).rows
    found = seeds.listed(rows)
    return list(zip(found, check(rows, [Seed(seed.url) for seed in found]), strict=True))


def drop(installation: Installation, addresses: Sequence[str]) -> list[Seed]:
    """Drop the seeds at these typed addresses. Nothing is dropped if one of them is no seed."""
    connections = installation.connections()
    known = seeds.listed(connections.rows)
    hosts = {urls.host(seed.url) for seed in known}
    known_names = {*(seed.url for seed in known), *hosts, *map(urls.site, hosts)}
    names: list[str] = []
    for address in addresses:
        is_host = targets.is_host(address)
        meant = [urls.host(targets.url(address))] if is_host else targets.spellings(address)
        if known_names.isdisjoint(meant):
            raise OtsingError(f"{address} is not a seed; `otsing seeds` lists them.")
        names += meant
    dropped = drop_named(connections, names)
    installation.drain()
    return dropped


def drop_named(connections: Connections, names: Sequence[str]) -> list[Seed]:
    """Drop the seeds with these URLs or on these sites, and those that they redirect to."""
    known = seeds.listed(connections.rows)
    dropped: dict[str, Seed] = {}
    wanted = set(map(urls.site, names))
    while found := {
        seed.url: seed
        for seed in known
        if seed.url not in dropped and wanted & {seed.url, seed.via, urls.site(urls.host(seed.url))}
    }:
        dropped |= found
        wanted = set(found)
    seeds.drop(connections.rows, connections.queues.tasks, list(dropped.values()))
    return list(dropped.values())


def check(rows: Rows, given: Sequence[Seed]) -> list[SeedCheck]:
    """How far the robot got: one check for each seed, or for all the guesses at one domain name."""
    ends = redirects.destinations(rows, [seed.url for seed in given])
    ids = {seed.url: urls.page_id(ends.get(seed.url, seed.url)) for seed in given}
    records = rows.get_many(UrlRecord, ids.values())
    tries = defaultdict(list)
    for seed in given:
        name = seed.via or seed.url
        tries[name].append(_check(name, records.get(ids[seed.url]), ends.get(seed.url)))
    return [max(each, key=lambda x: (x.reached, not x.problem)) for each in tries.values()]


def _check(name: str, record: UrlRecord | None, end: str | None) -> SeedCheck:
    way = f"it redirects to {end}: " if end else ""
    if not record:
        return SeedCheck(name, False, f"{way}{Cause.OUT_OF_SCOPE}")
    if record.moved_to:
        return SeedCheck(name, False, Cause.TOO_MANY_REDIRECTS)
    if not record.cause:  # a seed that still waits has not failed
        return SeedCheck(name, True, "" if record.stored else "it has not been fetched yet")
    if record.cause == Rejection.SITEMAP:
        return SeedCheck(name, True)
    return SeedCheck(name, record.cause in (Cause.ROBOTS, *Rejection), way + outcome(record))
