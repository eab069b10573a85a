"""Rebuilds the catalogue index, daily and after an import."""

from dataclasses import asdict

from otsing.catalogue import job
from otsing.connections import Connections
from otsing.model.clock import Deadline
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import logger

_SHARE_OF_TIME = 0.8


def bind(connections: Connections) -> Function:
    rows, bucket, tasks = connections.rows, connections.bucket, connections.queues.tasks

    def run(event: Event, seconds: float) -> Event:
        deadline = Deadline.after(connections.clock, seconds * _SHARE_OF_TIME)
        report = asdict(job.run(rows, bucket, tasks, connections.index, deadline))
        logger.info("Catalogue rebuilt", extra=report)
        return report

    return run


handler = lambda_handler(bind)
