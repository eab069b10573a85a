"""Taking a page or a site out, and letting it back in."""

from otsing.connections import Connections
from otsing.frontier import freshness
from otsing.frontier.ledger import Ledger
from otsing.model import urls
from otsing.model.causes import Cause
from otsing.model.messages import Backfill
from otsing.model.url_record import UrlRecord
from otsing.storage import blocks
from otsing.storage.blocks import Block


def block(connections: Connections, target: str) -> None:
    """Refuse the copies of a URL or a site from now on, and have them deleted."""
    entry = Block(target, connections.clock.now())
    connections.rows.put_missing(Block, {entry.id: entry})
    if entry.is_site:
        _sweep(connections, target)
    elif record := connections.rows.get(UrlRecord, entry.id):
        ledger = Ledger(connections)
        ledger.change(record, lambda old: freshness.parked(old, Cause.BLOCKED))
        ledger.close()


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
    _sweep(connections, target if entry.is_site else urls.site(urls.host(target)))
    return True


def listed(connections: Connections) -> list[Block]:
    return sorted(connections.rows.walk(Block, blocks.LANE), key=lambda entry: entry.target)


def _sweep(connections: Connections, site: str) -> None:
    connections.queues.tasks.send([Backfill(host=host).message() for host in (site, f"www.{site}")])
