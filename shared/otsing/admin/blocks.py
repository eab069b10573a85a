"""Taking a page or a site out, and letting it back in."""

from collections.abc import Sequence

from otsing.admin import targets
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


def listed(installation: Installation) -> list[Block]:
    rows = installation.connections(index=False).rows
    return sorted(rows.walk(Block, blocks.PARTITION), key=lambda entry: entry.target)


def block_addresses(installation: Installation, addresses: Sequence[str]) -> list[Block]:
    """Block what these typed addresses mean, and return when it has been erased."""
    wanted = [target for address in addresses for target in _targets(address)]
    for target in wanted:  # recorded first, so that it holds even if OpenSearch is down
        block(installation.connections(index=False, create=True), target)
    for target in wanted:
        hide(installation.connections(), target)
    installation.drain()
    return [Block(target) for target in wanted]


def unblock_addresses(installation: Installation, addresses: Sequence[str]) -> None:
    connections = installation.connections()
    for address in addresses:
        if not [target for target in _targets(address) if unblock(connections, target)]:
            raise OtsingError(f"{address} is not blocked; `otsing block` lists what is.")
    installation.update_catalogue()
    installation.drain()


def block(connections: Connections, target: str) -> None:
    """Refuse the pages of a URL or a site from now on, and have them deleted."""
    rows, entry = connections.rows, Block(target, connections.clock.now())
    rows.put_missing(Block, {entry.id: entry})
    if entry.is_site:
        _backfill(connections, target)
    elif record := rows.get(UrlRecord, entry.id):
        writer = RecordWriter(rows, connections.pages)
        writer.apply(record, lambda old: freshness.suspended(old, Cause.BLOCKED))
        writer.close(entry.at)


def hide(connections: Connections, target: str) -> None:
    """Take what is blocked out of the results now, ahead of the queue."""
    if Block(target).is_site:
        connections.index.remove(host=target)
    else:
        connections.index.remove(url=target)


def unblock(connections: Connections, target: str) -> bool:
    """Returns whether it was blocked. Its pages come back with the next crawl."""
    entry = Block(target)
    if not connections.rows.get(Block, entry.id):
        return False
    connections.rows.change(Block, entry.id, lambda _: None)
    _backfill(connections, target if entry.is_site else urls.site(urls.host(target)))
    return True


def _backfill(connections: Connections, site: str) -> None:
    connections.queues.tasks.send([Backfill(host=x).message() for x in (site, f"www.{site}")])


def _targets(address: str) -> list[str]:
    if targets.is_host(address):
        return [urls.site(urls.host(targets.url(address)))]
    return targets.spellings(address)
