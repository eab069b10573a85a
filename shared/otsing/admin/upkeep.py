"""What the dispatcher sees to before a round: the index, and settings that have changed."""

import hashlib
from dataclasses import dataclass

from otsing.model.errors import IndexDown
from otsing.model.messages import Sweep
from otsing.model.row import Row
from otsing.model.settings import Settings
from otsing.process import rebuild
from otsing.services import Services
from otsing.storage import control

_ID = "main"


@dataclass(frozen=True)
class Swept(Row):
    """Digests of the settings that the frontier was last held to."""

    kind = "swept"

    scope: str
    schedule: str
    budget: str


def keep_index(services: Services) -> bool:
    """Set the index up, or go on with its rebuild. Returns whether it can take pages."""
    try:
        rebuild.ensure_index(services)
        if rebuild.under_way(services.rows) and not services.queues.chores.backlog().size:
            rebuild.resume(services)
    except IndexDown:
        return False
    return True


def follow_settings(services: Services) -> None:
    """Start the sweep that a change of settings calls for."""
    rows = services.rows
    old, new = rows.get(Swept, _ID), _digests(control.read(rows).settings)
    if old == new:
        return
    if old:
        rescoped = old.scope != new.scope
        sweep = Sweep(
            urls=rescoped or old.schedule != new.schedule,
            harvest=rescoped,
            # What failed may have failed for a private address, or for want of a connect_to.
            again_before=services.clock.now() if rescoped else 0,
            only_failed=True,
        )
        services.queues.chores.send([sweep.message()])
    rows.put(_ID, new)


def _digests(settings: Settings) -> Swept:
    crawl = settings.crawl
    parts = (
        (settings.scope, settings.connect_to),
        (crawl.order, crawl.preferred_endings, crawl.refresh_days),
        (crawl.max_pages, crawl.max_pages_per_host, crawl.delay),
    )
    return Swept(*(hashlib.sha256(repr(part).encode()).hexdigest()[:16] for part in parts))
