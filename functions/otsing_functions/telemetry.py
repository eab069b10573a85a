"""Logs and metrics, as JSON lines for CloudWatch. On a laptop only errors show, on stderr."""

import os
import sys

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import MetricUnit, single_metric

NAMESPACE = "Otsing"
_ON_LAMBDA = "AWS_LAMBDA_FUNCTION_NAME" in os.environ

logger = Logger() if _ON_LAMBDA else Logger(service="otsing", level="ERROR", stream=sys.stderr)


def count(name: str, value: float) -> None:
    """Add to a metric. None has a host dimension: CloudWatch bills each host as a metric."""
    if _ON_LAMBDA and value:
        with single_metric(name=name, unit=MetricUnit.Count, value=value, namespace=NAMESPACE):
            pass
