"""Taking a page, a prefix or a site out, and letting it back in.

A target is a kept URL, one that ends in `*` and so stands for all that begin with it, or a site.
A block covers its target's twins too: with and without `www.`, by https and by http.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Literal, NamedTuple

from otsing.admin import catalogue, targets
from otsing.admin.installation import Installation
from otsing.connections import Connections
from otsing.frontier import freshness
from otsing.frontier.records import RecordWriter
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.model.gate import Blocks, twins
from otsing.model.messages import Backfill
from otsing.model.url_record import Cause, UrlRecord, host_queue
from otsing.storage import blocks
from otsing.storage.blocks import Block
from otsing.storage.rows import Change, Rows

MAX_PREFIX_BYTES = 300_000  # of all on one site, which share a row


@dataclass(frozen=True)
class Blocked:
    target: str

    @property
    def kind(self) -> Literal["host", "prefix", "page"]:
        if "/" not in self.target:
            return "host"
        return "prefix" if self.target.endswith("*") else "page"

    @property
    def site(self) -> str:
        return self.target if self.kind == "host" else urls.site(urls.host(self.target))

    @property
    def prefix(self) -> str:
        return self.target.removesuffix("*")

    @cached_property
    def covered(self) -> Blocks:
        """Equal for twins."""
        return Blocks.of([self.target])


class Outcome(NamedTuple):
    """What came of blocking one address."""

    target: str
    pages: int  # stored pages that it has taken out
    is_new: bool

    @property
    def message(self) -> str:
        if self.pages:
            return f"Blocked {self.pages:,} page{'s' * (self.pages > 1)}: {self.target}"
        if not self.is_new:
            return f"{self.target} is blocked already."
        return f"No page matches {self.target}. The block holds for any that is found later."


def listed(installation: Installation) -> list[Blocked]:
    """One for each block, though twins may be stored apart."""
    return _without_twins(sorted(blocks.targets(installation.connections(index=False).rows)))


def block_addresses(installation: Installation, addresses: Sequence[str]) -> list[Outcome]:
    """Block what these typed addresses mean, and return when it has been erased."""
    wanted = [_target(address) for address in addresses]
    connections = installation.connections(index=False, create=True)
    for target in wanted:
        _refuse_pattern(connections.rows, target)
    # Recorded first, so that they hold even if OpenSearch is down.
    outcomes = block(connections, *wanted)
    connections = installation.connections()
    hide(connections, *(outcome.target for outcome in outcomes if outcome.pages))
    catalogue.update_entries(connections, Blocks.of(wanted).covers)
    installation.drain()
    return outcomes


def unblock_addresses(installation: Installation, addresses: Sequence[str]) -> list[str]:
    """Returns a sentence for each address."""
    connections = installation.connections()
    lifted: list[str] = []
    try:
        for address in addresses:
            if not unblock(connections, target := _target(address)):
                raise OtsingError(f"{address} has no block of its own; `otsing block` lists them.")
            lifted.append(target)
    finally:
        catalogue.update_entries(connections, Blocks.of(lifted).covers)
    installation.drain()
    left = blocks.in_force(connections.rows)
    return [
        f"Unblocked {target}, but a wider block still covers it."
        if "/" in target and left.covers(Blocked(target).prefix)
        else f"Unblocked {target}; it comes back with the next crawl."
        for target in lifted
    ]


def block(connections: Connections, *named: str) -> list[Outcome]:
    """Refuse these targets' pages from now on, and have them deleted. Twins count as one."""
    rows, now = connections.rows, connections.clock.now()
    wanted = _without_twins(named)
    before = {Blocked(target).covered for target in blocks.targets(rows)}
    pages = [each for each in wanted if each.kind == "page"]
    by_site: defaultdict[str, list[Blocked]] = defaultdict(list)
    for each in wanted:
        if each.kind != "page":
            by_site[each.site].append(each)

    changes: dict[str, Change[Block]] = {}
    for site, wider in by_site.items():
        changes[site] = partial(_with, [x for x in wider if x.covered not in before], site, now)
    for page in pages:
        if page.covered not in before:
            changes[urls.page_id(page.target)] = partial(_page_row, page.target, now)
    blocks.change(rows, changes)

    counts = _suspend(connections, pages)
    for site, wider in by_site.items():
        counts += _stored_under(rows, site, wider)
        _backfill(connections, site)
    return [Outcome(x.target, counts[x], is_new=x.covered not in before) for x in wanted]


def hide(connections: Connections, *blocked: str) -> None:
    """Take what is blocked out of the index now, ahead of the queue."""
    for each in map(Blocked, blocked):
        match each.kind:
            case "host":
                connections.index.remove(host=each.target)
            case "prefix":
                connections.index.remove(prefix=each.prefix)
            case "page":
                connections.index.remove(url=each.target)


def unblock(connections: Connections, target: str) -> bool:
    """Returns whether it was blocked. Its pages come back with the next crawl."""
    lifted = Blocked(target)
    changes: dict[str, Change[Block]] = {lifted.site: lambda old: old and _without(old, lifted)}
    if lifted.kind != "host":  # the first release stored a prefix as it stored a page
        changes |= {urls.page_id(twin): lambda _: None for twin in twins(target)}
    if not blocks.change(connections.rows, changes):
        return False
    _backfill(connections, lifted.site)
    return True


def _without_twins(named: Iterable[str]) -> list[Blocked]:
    found: dict[Blocks, Blocked] = {}
    for each in map(Blocked, named):
        found.setdefault(each.covered, each)
    return list(found.values())


def _suspend(connections: Connections, pages: Sequence[Blocked]) -> Counter[Blocked]:
    """Returns how many stored pages each had, with its twins."""
    by_id = {urls.page_id(twin): page for page in pages for twin in twins(page.target)}
    records = connections.rows.get_many(UrlRecord, by_id).values()
    writer = RecordWriter(connections.rows, connections.pages)
    writer.apply_each((x, lambda old: freshness.suspended(old, Cause.BLOCKED)) for x in records)
    writer.close(connections.clock.now())
    return Counter(by_id[record.id] for record in records if record.stored)


def _stored_under(rows: Rows, site: str, wider: Sequence[Blocked]) -> Counter[Blocked]:
    """A page counts for the first that covers it."""
    covered = Blocks.of(each.target for each in wider)
    known = (record for host in _hosts(site) for record in rows.walk(UrlRecord, host_queue(host)))
    gone = (record.url for record in known if record.stored and covered.covers(record.url))
    return Counter(next(each for each in wider if each.covered.covers(url)) for url in gone)


def _page_row(url: str, now: float, row: Block | None) -> Block:
    return row or Block(url, now)


def _with(added: Sequence[Blocked], site: str, now: float, row: Block | None) -> Block | None:
    """A site's row with the site, or further prefixes, blocked."""
    if not added:
        return row
    row = row or Block(site, now, only_prefixes=True)
    prefixes = (*row.prefixes, *(each.prefix for each in added if each.kind == "prefix"))
    if sum(len(prefix) + len('"",') for prefix in prefixes) > MAX_PREFIX_BYTES:
        raise OtsingError(f"{site} has too many blocked prefixes; block a shorter one.")
    is_whole = any(each.kind == "host" for each in added)
    return replace(row, prefixes=prefixes, only_prefixes=row.only_prefixes and not is_whole)


def _without(row: Block, lifted: Blocked) -> Block | None:
    if lifted.kind == "host":
        row = replace(row, only_prefixes=True)
    elif lifted.kind == "prefix":
        spellings = twins(lifted.prefix)
        row = replace(row, prefixes=tuple(x for x in row.prefixes if x not in spellings))
    return None if row.only_prefixes and not row.prefixes else row


def _hosts(site: str) -> tuple[str, str]:
    return site, f"www.{site}"


def _backfill(connections: Connections, site: str) -> None:
    connections.queues.tasks.send([Backfill(host=host).message() for host in _hosts(site)])


def _target(address: str) -> str:
    address = address.strip()
    if address.endswith("*"):
        return f"{targets.spellings(address.rstrip('*'))[0]}*"
    if targets.is_host(address):
        return urls.site(urls.host(targets.url(address)))
    return targets.spellings(address)[0]


def _refuse_pattern(rows: Rows, target: str) -> None:
    """A `*` before the end would block nothing, unless a page really has one in its URL."""
    if "*" in Blocked(target).prefix and not rows.get_many(
        UrlRecord, [urls.page_id(twin) for twin in twins(target)]
    ):
        raise OtsingError(
            f"Cannot block {target}: only a final * is special. Put a pattern in scope.exclude."
        )
