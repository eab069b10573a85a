"""Fetches the runs that the frontier queue delivers, each in a thread, since they mostly wait."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from otsing.connections import Connections
from otsing.fetch.run import fetch
from otsing.model.messages import FetchBatch
from otsing.storage import control
from otsing_functions import batches
from otsing_functions.binding import Event, Function, lambda_handler
from otsing_functions.telemetry import count


def bind(connections: Connections) -> Function:
    def run(event: Event, seconds: float) -> Event:
        state = control.read(connections.rows)

        def one(body: str) -> Counter[str]:
            return fetch(connections, state, FetchBatch.model_validate_json(body))

        def work(bodies: Sequence[str]) -> list[BaseException | None]:
            with connections.table.pooled_tallies(), ThreadPoolExecutor(len(bodies) or 1) as pool:
                runs = [pool.submit(one, body) for body in bodies]
            counts = sum((run.result() for run in runs if not run.exception()), Counter[str]())
            count("PagesFetched", counts["fetched"])
            count("FetchErrors", counts["errors"])
            count("BytesFetched", counts["bytes"])
            return [run.exception() for run in runs]

        return batches.process(event, work)

    return run


handler = lambda_handler(bind)
