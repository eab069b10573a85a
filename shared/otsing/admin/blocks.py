"""Taking a page, a prefix or a site out, and letting it back in.

A target is a kept URL, one that ends in `*` and so stands for all that begin with it, or a site.
A block covers its target's twins too: with and without `www.`, by https and by http.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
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
    def hosts(self) -> tuple[str, str]:
        return self.site, f"www.{self.site}"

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
    stored = sorted(blocks.targets(installation.connections(index=False).rows))
    found = {each.covered: each for each in map(Blocked, stored)}
    return sorted(found.values(), key=lambda each: each.target)


def block_addresses(installation: Installation, addresses: Sequence[str]) -> list[Outcome]:
    """Block what these typed addresses mean, and return when it has been erased."""
    wanted = [_target(address) for address in addresses]
    connections = installation.connections(index=False, create=True)
    for target in wanted:
        _refuse_pattern(connections.rows, target)
    # Recorded first, so that they hold even if OpenSearch is down.
    outcomes = [block(connections, target) for target in wanted]
    hide(installation.connections(), *wanted)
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


def block(connections: Connections, target: str) -> Outcome:
    """Refuse a target's pages from now on, and have them deleted."""
    rows, now, wanted = connections.rows, connections.clock.now(), Blocked(target)
    if wanted.kind != "page":
        is_new = blocks.change(rows, {wanted.site: lambda old: _with(old, wanted, now)})
        known = (x for host in wanted.hosts for x in rows.walk(UrlRecord, host_queue(host)))
        pages = sum(record.stored and wanted.covered.covers(record.url) for record in known)
        _backfill(connections, wanted)
        return Outcome(target, pages, is_new)
    ids = [urls.page_id(twin) for twin in twins(target)]
    is_new = not rows.get_many(Block, ids)
    if is_new:
        blocks.change(rows, {urls.page_id(target): lambda old: old or Block(target, now)})
    records = rows.get_many(UrlRecord, ids).values()
    writer = RecordWriter(rows, connections.pages)
    for record in records:
        writer.apply(record, lambda old: freshness.suspended(old, Cause.BLOCKED))
    writer.close(now)
    return Outcome(target, sum(record.stored for record in records), is_new)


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
    _backfill(connections, lifted)
    return True


def _with(row: Block | None, added: Blocked, now: float) -> Block:
    """A site's row with the site, or one more prefix, blocked."""
    row = row or Block(added.site, now, only_prefixes=True)
    if added.kind == "host":
        return replace(row, only_prefixes=False)
    if not set(twins(added.prefix)).isdisjoint(row.prefixes):
        return row
    prefixes = (*row.prefixes, added.prefix)
    if sum(len(prefix) + len('"",') for prefix in prefixes) > MAX_PREFIX_BYTES:
        raise OtsingError(f"{added.site} has too many blocked prefixes; block a shorter one.")
    return replace(row, prefixes=prefixes)


def _without(row: Block, lifted: Blocked) -> Block | None:
    if lifted.kind == "host":
        row = replace(row, only_prefixes=True)
    elif lifted.kind == "prefix":
        spellings = twins(lifted.prefix)
        row = replace(row, prefixes=tuple(x for x in row.prefixes if x not in spellings))
    return None if row.only_prefixes and not row.prefixes else row


def _backfill(connections: Connections, changed: Blocked) -> None:
    connections.queues.tasks.send([Backfill(host=host).message() for host in changed.hosts])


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
