"""Answers a batch from SQS with the messages that failed, so that only they come again."""

from collections.abc import Callable, Sequence
from typing import Any

from aws_lambda_powertools.utilities.batch import (
    BatchProcessor,
    EventType,
    process_partial_response,
)
from aws_lambda_powertools.utilities.data_classes import SQSEvent
from aws_lambda_powertools.utilities.data_classes.sqs_event import SQSRecord

from otsing.model.errors import STORE_FAILURES
from otsing_functions.telemetry import logger

Work = Callable[[Sequence[str]], Sequence[BaseException | None]]
"""From the messages' bodies, worked on together, to what went wrong with each."""


def process(event: dict[str, Any], work: Work) -> dict[str, Any]:
    records = list(SQSEvent(event).records)
    ids = [record.message_id for record in records]
    failures = dict(zip(ids, work([record.body for record in records]), strict=True))
    for failure in failures.values():
        if isinstance(failure, STORE_FAILURES):
            raise failure  # no message is to blame

    def report(record: SQSRecord) -> None:
        if failure := failures[record.message_id]:
            logger.error("A message failed", body=record.body[:1000], exc_info=failure)
            raise failure

    processor = BatchProcessor(EventType.SQS, raise_on_entire_batch_failure=False)
    return dict(process_partial_response(event, report, processor))
