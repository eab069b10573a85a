"""Follows the page store's events, and does the chores that other functions and commands send."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote_plus

from aws_lambda_powertools.utilities.data_classes import S3Event
from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.model.messages import Chore, Harvest, read_chore
from otsing.process.indexer import Indexer
from otsing.services import for_invocation
from otsing.storage import control
from otsing.storage.pages import id_in_key
from otsing_functions import batches
from otsing_functions.telemetry import count


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    services = for_invocation(context)
    settings = control.read(services.rows).settings
    indexer = Indexer(services, settings, getattr(context, "publish_delay", 0))

    def work(bodies: Sequence[str]) -> list[Exception | None]:
        read = [_chore(body) for body in bodies]
        with services.table.pooled_tallies():
            failures = iter(indexer.work([x for x in read if not isinstance(x, Exception)]))
        count("PagesIndexed", indexer.written)
        return [x if isinstance(x, Exception) else next(failures) for x in read]

    return batches.process(event, work)


def _chore(body: str) -> Chore | Exception:
    try:
        message = json.loads(body)
        if "do" in message:
            return read_chore(body)
        is_test = message.get("Event") == "s3:TestEvent"
        records = [] if is_test else S3Event(message).records
        keys = (unquote_plus(record.s3.get_object.key) for record in records)
        return Harvest(pages=tuple(map(id_in_key, keys)))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        return error
