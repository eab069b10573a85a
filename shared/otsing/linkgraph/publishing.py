"""Changed signals go to the table, and their pages to the indexer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from otsing.connections import Connections
from otsing.model import messages, urls
from otsing.model.signals import Anchor, Signals


def publish(
    connections: Connections, changes: Sequence[Mapping[str, Any]], confirm: Callable[[], None]
) -> None:
    """Write these rows of queries.CHANGES. `confirm` raises if they have become stale."""
    wanted = {urls.page_id(row["url"]): _signals(row) for row in changes}
    confirmed: set[str] = set()

    def write(id: str, old: Signals | None) -> Signals | None:
        # Asked after each reading of the rows. Whatever a later job writes after that moves the
        # row's version, so a worker that has stalled cannot put old signals over new ones.
        if id not in confirmed:
            confirm()
            confirmed.update(wanted)
        confirmed.remove(id)
        return wanted[id]

    connections.rows.change_many(Signals, {id: partial(write, id) for id in wanted})
    # All of them, written now or not: an earlier try may have been killed just here.
    connections.queues.tasks.send(messages.IndexPages.messages(wanted))


def _signals(row: Mapping[str, Any]) -> Signals | None:
    if row["step"] is None:
        return None
    lines = (line.split(" ", 2) for line in row["anchors"].splitlines())
    anchors = [Anchor(text, int(sites), int(inside)) for sites, inside, text in lines]
    anchors.sort(key=lambda anchor: (-anchor.sites, -anchor.inside, anchor.text))
    return Signals(row["step"], row["sites"], tuple(anchors))
