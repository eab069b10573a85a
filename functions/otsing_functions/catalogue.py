"""Rebuilds the catalogue index, daily and after an import."""

from dataclasses import asdict
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.catalogue import job
from otsing.services import for_invocation
from otsing_functions.telemetry import logger


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    outcome = asdict(job.run(for_invocation(context)))
    logger.info("Catalogue rebuilt", extra=outcome)
    return outcome
