"""Follows the page store's events, and does the chores that other functions and commands send."""

import json
from collections.abc import Sequence
from urllib.parse import unquote_plus

from aws_lambda_powertools.utilities.data_classes import S3Event

from otsing.connections import Connections
from otsing.model.messages import ProcessPages, Task, read_task
from otsing.process.indexer import Indexer
from otsing.storage import control
from otsing.storage.pages import id_in_key
from otsing_functions import batches
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import count


def bind(connections: Connections) -> Function:
    def run(event: Event, seconds: float) -> Event:
        settings = control.read(connections.rows).settings
        indexer = Indexer(connections, settings, event.get("index_delay", 0))

        def work(bodies: Sequence[str]) -> list[Exception | None]:
            read = [_chore(body) for body in bodies]
            with connections.table.pooled_tallies():
                failures = iter(indexer.work([x for x in read if not isinstance(x, Exception)]))
            count("PagesIndexed", indexer.written)
            return [x if isinstance(x, Exception) else next(failures) for x in read]

        return batches.process(event, work)

    return run


def _chore(body: str) -> Task | Exception:
    try:
        message = json.loads(body)
        if "do" in message:
            return read_task(body)
        is_test = message.get("Event") == "s3:TestEvent"
        records = [] if is_test else S3Event(message).records
        keys = (unquote_plus(record.s3.get_object.key) for record in records)
        return ProcessPages(pages=tuple(map(id_in_key, keys)))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        return error


handler = lambda_handler(bind)
