"""Fetches the batches that the frontier queue delivers, each in a thread, since they mostly wait.

A batch ends with its host's lease, which is always well before the function's time-out.
"""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from otsing.connections import Connections
from otsing.fetch.fetcher import fetch
from otsing.frontier.robots import RobotsFiles
from otsing.model.messages import FetchBatch
from otsing.storage import control
from otsing_functions import batches
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import count


def bind(connections: Connections) -> Function:
    rows, pages, events = connections.rows, connections.pages, connections.queues.pages
    robots = RobotsFiles(connections.bucket)

    def work(bodies: Sequence[str]) -> list[BaseException | None]:
        state = control.read(rows)

        def one(body: str) -> Counter[str]:
            batch = FetchBatch.model_validate_json(body)
            return fetch(rows, pages, events, robots, state, connections.clock, batch)

        with rows.table.buffered_counters(), ThreadPoolExecutor(len(bodies) or 1) as pool:
            calls = [pool.submit(one, body) for body in bodies]
        counts = sum((call.result() for call in calls if not call.exception()), Counter[str]())
        count("PagesFetched", counts["fetched"])
        count("FetchErrors", counts["errors"])
        count("BytesFetched", counts["bytes"])
        return [call.exception() for call in calls]

    def run(event: Event, seconds: float) -> Event:
        return batches.process(event, work)

    return run


handler = lambda_handler(bind)
