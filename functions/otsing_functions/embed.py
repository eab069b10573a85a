"""Embeds the pages that wait for their vectors. The dispatcher invokes it while there are any.

The event names a partition of the pages: `{"number": 0, "count": 2}`. `seconds` shortens the work.
"""

from otsing.connections import Connections
from otsing.semantic import embeddings, models
from otsing.semantic.embedder import Embedder
from otsing.semantic.embeddings import Partition
from otsing.storage import control
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import count

_SPARE_SECONDS = 60  # for the batch that is under way at the deadline


def bind(connections: Connections) -> Function:
    rows, clock = connections.rows, connections.clock
    embedder = Embedder(rows, connections.bucket, connections.queues.tasks, clock)

    def run(event: Event, seconds: float) -> Event:
        deadline = clock.now() + min(seconds - _SPARE_SECONDS, event.get("seconds", seconds))
        partition = Partition(event.get("number", 0), event.get("count", 1))
        embedded = 0
        if model := models.in_use(rows, control.read(rows).settings):
            with connections.table.buffered_counters():
                embedded = embedder.work(model, partition, deadline)
        embeddings.release(rows, partition)
        count("PagesEmbedded", embedded)
        return {"embedded": embedded}

    return run


handler = lambda_handler(bind)
