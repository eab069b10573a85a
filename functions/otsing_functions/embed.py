"""Embeds the pages that wait for their vectors."""

from otsing.connections import Connections
from otsing.model.clock import Deadline
from otsing.semantic import models
from otsing.semantic.embedder import Embedder
from otsing.storage import control
from otsing.storage.jobs import EMBED, JobQueue
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.steps import step_function
from otsing_functions.telemetry import count


def bind(connections: Connections) -> Function:
    rows = connections.rows
    embedder = Embedder(rows, connections.bucket, connections.queues.tasks)

    def work(deadline: Deadline) -> Event:
        embedded = 0
        if model := models.in_use(rows, control.read(rows).settings):
            with connections.table.buffered_counters():
                embedded = embedder.work(model, deadline)
        count("PagesEmbedded", embedded)
        return {"embedded": embedded}

    return step_function(JobQueue(rows, EMBED), connections.clock, work)


handler = lambda_handler(bind)
