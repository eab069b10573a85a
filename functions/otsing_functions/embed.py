"""Embeds the pages that wait for their vectors. The dispatcher invokes it while there are any.

The event names a shard of the pages: `{"number": 0, "count": 2}`. `seconds` shortens the work.
"""

from otsing.connections import Connections
from otsing.model.clock import Deadline
from otsing.semantic import embeddings, models
from otsing.semantic.embedder import Embedder
from otsing.semantic.embeddings import Shard
from otsing.storage import control
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import count

_SPARE_SECONDS = 60  # for the batch that is under way at the deadline


def bind(connections: Connections) -> Function:
    rows, clock = connections.rows, connections.clock
    embedder = Embedder(rows, connections.bucket, connections.queues.tasks)

    def run(event: Event, seconds: float) -> Event:
        deadline = Deadline.after(clock, event.get("seconds", seconds - _SPARE_SECONDS))
        shard = Shard(event.get("number", 0), event.get("count", 1))
        embedded = 0
        if model := models.in_use(rows, control.read(rows).settings):
            with connections.table.buffered_counters():
                embedded = embedder.work(model, shard, deadline)
        embeddings.release(rows, shard)
        count("PagesEmbedded", embedded)
        return {"embedded": embedded}

    return run


handler = lambda_handler(bind)
