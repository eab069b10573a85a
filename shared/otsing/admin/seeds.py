"""Adding, checking and dropping seeds."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from otsing.admin import targets
from otsing.admin.installation import Installation, Tick, no_tick
from otsing.admin.why import outcome
from otsing.connections import Connections
from otsing.frontier import holds, redirects, robots, seeds, withdrawals
from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.chunking import chunks
from otsing.model.document import Rejection
from otsing.model.errors import OtsingError
from otsing.model.host_record import HostRecord
from otsing.model.url_record import Cause, UrlRecord
from otsing.storage import control
from otsing.storage.rows import Rows

_AT_ONCE = 1000


@dataclass(frozen=True)
class SeedCheck:
    name: str  # as the operator wrote it
    reached: bool
    problem: str = ""  # why it gave no page, which a seed that was reached may also have


@dataclass(frozen=True)
class Dropping:
    seeds: list[Seed]
    pages: int  # of the hosts that leave the scope with them


def add(connections: Connections, wanted: Sequence[str | Seed], tick: Tick = no_tick) -> None:
    """Make seeds of these URLs.

    One that gave no page before is tried again now. So are failing logins, and the pages that are
    held or were withdrawn in bulk, by their host's robots.txt as it is now.
    """
    given = [Seed(each) if isinstance(each, str) else each for each in wanted]
    rows, tasks = connections.rows, connections.queues.tasks
    settings = control.read(rows).settings
    crawl, retries = settings.crawl, holds.retries(rows, settings, connections.clock.now())
    robots.expire(rows, {backfill.host for backfill in retries if backfill.host})
    tasks.send([backfill.message() for backfill in retries])
    withdrawals.watch(rows, tasks, connections.clock.now(), at_once=True)
    for some in chunks(given, _AT_ONCE):
        seeds.inject(rows, tasks, some, crawl, connections.clock.now())
        tick()


def listed(installation: Installation) -> list[tuple[Seed, SeedCheck]]:
    rows = installation.connections(index=False).rows
    found = seeds.listed(rows)
    return list(zip(found, check(rows, [Seed(seed.url) for seed in found]), strict=True))


def dropping(
    installation: Installation, addresses: Sequence[str], *, whole_hosts: bool = False
) -> Dropping:
    """What `drop` would do. Nothing is changed."""
    rows = installation.connections(index=False).rows
    known = seeds.listed(rows)
    named = {seed for address in addresses for seed in _named(known, address, whole_hosts)}
    # A seed that came of a redirect goes with the last seed that leads to it.
    staying = [seed for seed in known if seed not in named and not seed.is_redirected]
    going = named | (_led_to(rows, known, named) - _led_to(rows, known, staying))
    left = {urls.host(seed.url) for seed in known if seed not in going}
    emptied = rows.get_many(HostRecord, {urls.host(seed.url) for seed in going} - left).values()
    scope = control.read(rows).settings.scope
    pages = 0 if scope.domains or scope.networks else sum(host.pages for host in emptied)
    return Dropping([seed for seed in known if seed in going], pages)


def drop(
    installation: Installation, addresses: Sequence[str], *, whole_hosts: bool = False
) -> Dropping:
    """Drop the seeds at these typed addresses. Nothing is dropped if one of them is no seed."""
    connections = installation.connections()
    dropped = dropping(installation, addresses, whole_hosts=whole_hosts)
    seeds.drop(connections.rows, connections.queues.tasks, dropped.seeds)
    installation.drain()
    return dropped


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


def _named(known: Sequence[Seed], address: str, whole_host: bool) -> list[Seed]:
    """A bare name means its front page and the guesses made for it, or else its site's one seed."""
    host, spellings = urls.host(targets.url(address)), targets.spellings(address)
    on_site = [seed for seed in known if urls.site(urls.host(seed.url)) == urls.site(host)]
    is_bare = targets.is_host(address)
    named = [x for x in on_site if whole_host or x.url in spellings or (is_bare and x.via == host)]
    if not named and is_bare:
        named = [seed for seed in on_site if not seed.is_redirected] or on_site
        if len({seed.via if seed.is_guess else seed.url for seed in named}) > 1:
            raise OtsingError(
                f"{address} is not a seed, but {len(named):,} are on that host, such as"
                f" {named[0].url}; name one, or drop them all with --host."
            )
    if not named:
        raise OtsingError(f"{address} is not a seed; `otsing seeds` lists them.")
    return named


def _led_to(rows: Rows, known: Sequence[Seed], starts: Collection[Seed]) -> set[Seed]:
    """The seeds that came of these seeds' redirects, hop by hop."""
    derived, found = {seed for seed in known if seed.is_redirected}, set[Seed]()
    while starts and derived:
        sources = {seed.url for seed in starts}
        moved = {x.moved_to for x in rows.get_many(UrlRecord, [x.id for x in starts]).values()}
        starts = {seed for seed in derived - found if seed.via in sources or seed.url in moved}
        found |= starts
    return found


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
