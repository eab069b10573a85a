"""An installation's search figures, for `analytics.reports`, and their maintenance."""

from otsing.analytics import rollup
from otsing.analytics.history import History
from otsing.connections import Connections
from otsing.model.clock import Deadline
from otsing.storage import control


def history(connections: Connections) -> History:
    keep_days = control.read(connections.rows).settings.analytics.keep_days
    return History(connections.bucket, connections.search_log, keep_days, connections.clock.now())


def roll_up(connections: Connections) -> None:
    """What a stack's rank function does every quarter of an hour."""
    rollup.roll_up(history(connections), Deadline(connections.clock))
