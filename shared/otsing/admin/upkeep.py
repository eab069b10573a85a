"""What the dispatcher sees to before a round: the index, and settings that have changed."""

import hashlib
from dataclasses import dataclass

from otsing.connections import Connections
from otsing.model.errors import IndexDown
from otsing.model.messages import Backfill
from otsing.model.row import Row
from otsing.model.settings import Settings
from otsing.process import rebuild
from otsing.storage import control

_ID = "main"


@dataclass(frozen=True)
class Swept(Row):
    """Digests of the settings that the frontier was last held to."""

    kind = "swept"

    scope: str
    schedule: str
    budget: str


def keep_index(connections: Connections) -> bool:
    """Set the index up, or go on with its rebuild. Returns whether it can take pages."""
    try:
        rebuild.ensure_index(connections)
        if rebuild.under_way(connections.rows) and not connections.queues.tasks.backlog().size:
            rebuild.resume(connections)
    except IndexDown:
        return False
    return True


def follow_settings(connections: Connections) -> None:
    """Start the sweep that a change of settings calls for."""
    rows = connections.rows
    old, new = rows.get(Swept, _ID), _digests(control.read(rows).settings)
    if old == new:
        return
    if old:
        rescoped = old.scope != new.scope
        sweep = Backfill(
            urls=rescoped or old.schedule != new.schedule,
            rediscover=rescoped,
            # What failed may have failed for a private address, or for want of a connect_to.
            again_before=connections.clock.now() if rescoped else 0,
            only_failed=True,
        )
        connections.queues.tasks.send([sweep.message()])
    rows.put(_ID, new)


def _digests(settings: Settings) -> Swept:
    crawl = settings.crawl
    parts = (
        (settings.scope, settings.connect_to),
        (crawl.order, crawl.preferred_endings, crawl.refresh_days),
        (crawl.max_pages, crawl.max_pages_per_host, crawl.delay),
    )
    return Swept(*(hashlib.sha256(repr(part).encode()).hexdigest()[:16] for part in parts))
