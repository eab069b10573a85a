"""Taking a page, a prefix or a site out, and letting it back in.

A target is a kept URL, one that ends in `*` and so stands for all that begin with it, or a site.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from otsing.admin import catalogue, targets
from otsing.admin.installation import Installation
from otsing.connections import Connections
from otsing.frontier import freshness
from otsing.frontier.records import RecordWriter
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.model.messages import Backfill
from otsing.model.url_record import Cause, UrlRecord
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

    def covers(self, url: str) -> bool:
        if self.kind == "host":
            return urls.site(urls.host(url)) == self.target
        return url.startswith(self.prefix) if self.kind == "prefix" else url == self.target


def listed(installation: Installation) -> list[Blocked]:
    found = blocks.targets(installation.connections(index=False).rows)
    return [Blocked(target) for target in sorted(found)]


def block_addresses(installation: Installation, addresses: Sequence[str]) -> list[Blocked]:
    """Block what these typed addresses mean, and return when it has been erased."""
    wanted = [target for address in addresses for target in _targets(address)]
    connections = installation.connections(index=False, create=True)
    for target in wanted:
        _refuse_pattern(connections.rows, target)
    for target in wanted:  # recorded first, so that it holds even if OpenSearch is down
        block(connections, target)
    for target in wanted:
        hide(installation.connections(), target)
    installation.drain()
    return [Blocked(target) for target in wanted]


def unblock_addresses(installation: Installation, addresses: Sequence[str]) -> None:
    connections = installation.connections()
    lifted: list[Blocked] = []
    try:
        for address in addresses:
            if not (found := [each for each in _targets(address) if unblock(connections, each)]):
                raise OtsingError(f"{address} is not blocked; `otsing block` lists what is.")
            lifted += map(Blocked, found)
    finally:
        catalogue.update_entries(connections, lambda url: any(x.covers(url) for x in lifted))
    installation.drain()


def block(connections: Connections, target: str) -> None:
    """Refuse a target's pages from now on, and have them deleted."""
    rows, now, wanted = connections.rows, connections.clock.now(), Blocked(target)
    if wanted.kind != "page":
        blocks.change(rows, {wanted.site: lambda old: _with(old, wanted, now)})
        _backfill(connections, wanted.site)
        return
    id = urls.page_id(target)
    blocks.change(rows, {id: lambda old: old or Block(target, now)})
    if record := rows.get(UrlRecord, id):
        writer = RecordWriter(rows, connections.pages)
        writer.apply(record, lambda old: freshness.suspended(old, Cause.BLOCKED))
        writer.close(now)


def hide(connections: Connections, target: str) -> None:
    """Take what is blocked out of the results now, ahead of the queue."""
    match Blocked(target).kind:
        case "host":
            connections.index.remove(host=target)
        case "prefix":
            connections.index.remove(prefix=Blocked(target).prefix)
        case "page":
            connections.index.remove(url=target)


def unblock(connections: Connections, target: str) -> bool:
    """Returns whether it was blocked. Its pages come back with the next crawl."""
    lifted = Blocked(target)
    changes: dict[str, Change[Block]] = {lifted.site: lambda old: old and _without(old, lifted)}
    if lifted.kind != "host":  # an older release stored a prefix as a page
        changes[urls.page_id(target)] = lambda _: None
    if not blocks.change(connections.rows, changes):
        return False
    _backfill(connections, lifted.site)
    return True


def _with(row: Block | None, added: Blocked, now: float) -> Block:
    """A site's row with the site, or one more prefix, blocked."""
    row = row or Block(added.site, now, only_prefixes=True)
    if added.kind == "host":
        return replace(row, only_prefixes=False)
    prefixes = tuple(dict.fromkeys((*row.prefixes, added.prefix)))
    if sum(len(prefix) + len('"",') for prefix in prefixes) > MAX_PREFIX_BYTES:
        raise OtsingError(f"{added.site} has too many blocked prefixes; block a shorter one.")
    return replace(row, prefixes=prefixes)


def _without(row: Block, lifted: Blocked) -> Block | None:
    if lifted.kind == "host":
        row = replace(row, only_prefixes=True)
    elif lifted.kind == "prefix":
        row = replace(row, prefixes=tuple(x for x in row.prefixes if x != lifted.prefix))
    return None if row.only_prefixes and not row.prefixes else row


def _backfill(connections: Connections, site: str) -> None:
    connections.queues.tasks.send([Backfill(host=x).message() for x in (site, f"www.{site}")])


def _targets(address: str) -> list[str]:
    address = address.strip()
    if address.endswith("*"):
        return [f"{url}*" for url in targets.spellings(address.rstrip("*"))]
    if targets.is_host(address):
        return [urls.site(urls.host(targets.url(address)))]
    return targets.spellings(address)


def _refuse_pattern(rows: Rows, target: str) -> None:
    """A `*` before the end would block nothing, unless a page really has one in its URL."""
    if "*" in Blocked(target).prefix and not rows.get(UrlRecord, urls.page_id(target)):
        raise OtsingError(
            f"Cannot block {target}: only a final * is special. Put a pattern in scope.exclude."
        )
