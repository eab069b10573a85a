"""Fetches the batches that the frontier queue delivers, each in a thread, since they mostly wait.

A batch ends with its host's lease, which is always well before the function's time-out.
"""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from otsing.connections import Connections
from otsing.fetch.fetcher import fetch
from otsing.frontier.bandwidth import BandwidthMeter
from otsing.frontier.robots import RobotsFiles
from otsing.model.messages import FetchBatch
from otsing.storage import control
from otsing_functions import batches, logins
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import count


def bind(connections: Connections) -> Function:
    rows, pages, events = connections.rows, connections.pages, connections.queues.pages
    robots, clock = RobotsFiles(connections.bucket), connections.clock
    bandwidth, sessions = BandwidthMeter(rows, clock), logins.of_function()

    def work(bodies: Sequence[str]) -> list[BaseException | None]:
        state = control.read(rows)

        def one(line: str) -> Counter[str]:
            batch = FetchBatch.model_validate_json(line)
            return fetch(rows, pages, events, robots, bandwidth, state, clock, batch, sessions)

        lines = [FetchBatch.lines(body) for body in bodies]
        with rows.table.buffered_counters(), ThreadPoolExecutor(sum(map(len, lines)) or 1) as pool:
            calls = [[pool.submit(one, line) for line in message] for message in lines]
        bandwidth.flush()
        done = (call.result() for message in calls for call in message if not call.exception())
        counts = sum(done, Counter[str]())
        count("PagesFetched", counts["fetched"])
        count("FetchErrors", counts["errors"])
        count("BytesFetched", counts["bytes"])
        # When a message comes again, its batches that have ended are dropped as stale.
        return [next(filter(None, (call.exception() for call in each)), None) for each in calls]

    def run(event: Event, seconds: float) -> Event:
        return batches.process(event, work)

    return run


handler = lambda_handler(bind)
