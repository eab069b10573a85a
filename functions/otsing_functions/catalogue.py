"""Rebuilds the catalogue index, daily and after an import."""

from dataclasses import asdict

from otsing.catalogue import job
from otsing.connections import Connections
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import logger


def bind(connections: Connections) -> Function:
    def run(event: Event, seconds: float) -> Event:
        outcome = asdict(job.run(connections))
        logger.info("Catalogue rebuilt", extra=outcome)
        return outcome

    return run


handler = lambda_handler(bind)
