"""Taking a page or a site out, and letting it back in."""

from otsing.frontier import freshness
from otsing.frontier.ledger import Ledger
from otsing.model import urls
from otsing.model.causes import Cause
from otsing.model.messages import Sweep
from otsing.model.url_record import UrlRecord
from otsing.services import Services
from otsing.storage import blocks
from otsing.storage.blocks import Block


def block(services: Services, target: str) -> None:
    """Refuse the copies of a URL or a site from now on, and have them deleted."""
    entry = Block(target, services.clock.now())
    services.rows.put_missing(Block, {entry.id: entry})
    if entry.is_site:
        _sweep(services, target)
    elif record := services.rows.get(UrlRecord, entry.id):
        ledger = Ledger(services)
        ledger.change(record, lambda old: freshness.parked(old, Cause.BLOCKED))
        ledger.close()


def hide(services: Services, target: str) -> None:
    """Take what is blocked out of the results now, ahead of the queue."""
    if Block(target).is_site:
        services.index.remove(host=target)
    else:
        services.index.remove(url=target)


def unblock(services: Services, target: str) -> bool:
    """Returns whether it was blocked. Its pages come back with the next crawl."""
    entry = Block(target)
    if not services.rows.get(Block, entry.id):
        return False
    services.rows.change(Block, entry.id, lambda _: None)
    _sweep(services, target if entry.is_site else urls.site(urls.host(target)))
    return True


def listed(services: Services) -> list[Block]:
    return sorted(services.rows.walk(Block, blocks.LANE), key=lambda entry: entry.target)


def _sweep(services: Services, site: str) -> None:
    services.queues.chores.send([Sweep(host=host).message() for host in (site, f"www.{site}")])
