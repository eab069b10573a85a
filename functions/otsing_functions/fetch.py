"""Fetches the runs that the frontier queue delivers, each in a thread, since they mostly wait."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.fetch.run import fetch
from otsing.model.messages import Run
from otsing.services import for_invocation
from otsing.storage import control
from otsing_functions import batches
from otsing_functions.telemetry import count


def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    services = for_invocation(context)
    state = control.read(services.rows)

    def one(body: str) -> Counter[str]:
        return fetch(services, state, Run.model_validate_json(body))

    def work(bodies: Sequence[str]) -> list[BaseException | None]:
        with services.table.pooled_tallies(), ThreadPoolExecutor(len(bodies) or 1) as pool:
            runs = [pool.submit(one, body) for body in bodies]
        counts = sum((run.result() for run in runs if not run.exception()), Counter[str]())
        count("PagesFetched", counts["fetched"])
        count("FetchErrors", counts["errors"])
        count("BytesFetched", counts["bytes"])
        return [run.exception() for run in runs]

    return batches.process(event, work)
