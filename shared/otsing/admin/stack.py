"""A deployed stack as an installation. Its outputs say where everything is."""

import json
import re
import time
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import boto3
from botocore.config import Config

from otsing.admin.index import ensure_index
from otsing.admin.installation import Event, Installation, Tick, no_tick
from otsing.connections import Connections, on_aws
from otsing.model.document import Need
from otsing.model.errors import NewerFormat, OtsingError
from otsing.model.settings import Settings
from otsing.process import extraction
from otsing.semantic import embeddings
from otsing.storage.aws.clients import Clients

if TYPE_CHECKING:
    from mypy_boto3_lambda import LambdaClient

FORMAT = "1"  # of the outputs

VARIABLES = {
    "Table": "OTSING_TABLE",
    "Bucket": "OTSING_BUCKET",
    "FrontierQueue": "OTSING_FRONTIER_QUEUE",
    "FrontierDeadQueue": "OTSING_FRONTIER_DEAD_QUEUE",
    "PagesQueue": "OTSING_PAGES_QUEUE",
    "PagesDeadQueue": "OTSING_PAGES_DEAD_QUEUE",
    "ChoresQueue": "OTSING_CHORES_QUEUE",
    "ChoresDeadQueue": "OTSING_CHORES_DEAD_QUEUE",
    "OpenSearchUrl": "OTSING_OPENSEARCH_URL",
    "IndexPrefix": "OTSING_INDEX",
    "SearchLog": "OTSING_SEARCH_LOG",  # a stack of the first release has none
}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9-]{0,127}|arn:\S+")
_PARAMETERS = {Need.RENDER: "Rendering", Need.OCR: "Ocr"}  # that add their functions
_POLL_SECONDS = 1.0
# SQS's counts are approximate, and an S3 event on its way is in no queue: one poll proves little.
_QUIET_POLLS = 3
# A function may run for 15 minutes, and a retry would start it a second time.
_INVOKING = Config(read_timeout=910, tcp_keepalive=True, retries={"total_max_attempts": 1})


class StackInstallation(Installation):
    def __init__(self, name: str, from_file: Settings | None, say: Callable[[str], None]) -> None:
        super().__init__(from_file, say)
        if not _NAME.fullmatch(name):
            raise OtsingError(f"{name!r} is not a stack's name; use the one given to `sam deploy`.")
        self._name = name
        self._session = boto3.Session()

    @property
    def site_url(self) -> str:
        return self._outputs["SiteUrl"]

    def connections(self, *, index: bool = True, create: bool = False) -> Connections:
        return self._ready if index else self._connections

    def invoke(self, function: str, event: Event) -> Event:
        reply = self._lambda.invoke(
            FunctionName=self._outputs[f"{function.title()}Function"], Payload=json.dumps(event)
        )
        answer: Event = json.load(reply["Payload"])
        if "FunctionError" in reply:
            raise OtsingError(
                f"The {function} function failed: {answer.get('errorMessage')}"
                f" (see `sam logs --stack-name {self._name} --name {function.title()}Function`)."
            )
        return answer

    def prepare_for(self, settings: Settings) -> None:
        super().prepare_for(settings)
        for need in sorted(extraction.wanted(settings.content)):
            if f"{need.title()}Function" not in self._outputs:
                self._say(
                    f"Stack {self._name} has no {need} function, so pages will wait for it;"
                    f" build and deploy with --parameter-overrides {_PARAMETERS[need]}=true."
                )

    def crawl(self, tick: Tick) -> None:
        # The schedule would do it all, but only one step of links a minute.
        _wait_for(lambda: self.invoke("dispatch", {"interval": 60})["idle"], tick)
        self.finish_crawl(tick)

    def drain(self, tick: Tick = no_tick) -> None:
        rows, queues = self._connections.rows, self._connections.queues

        def is_quiet() -> bool:
            queued = queues.pages.backlog().size or queues.tasks.backlog().size
            return not (queued or embeddings.any_waiting(rows, time.time()))

        _wait_for(is_quiet, tick)
        self._connections.index.refresh()

    @cached_property
    def _outputs(self) -> dict[str, str]:
        found = self._session.client("cloudformation").describe_stacks(StackName=self._name)
        stack = found["Stacks"][0]
        outputs = {each["OutputKey"]: each["OutputValue"] for each in stack.get("Outputs", [])}
        if "OtsingFormat" not in outputs:
            raise OtsingError(
                f"Stack {self._name} ({stack['StackStatus']}) is not a finished Otsing stack;"
                " check the name, or let `sam deploy` finish."
            )
        if outputs["OtsingFormat"] != FORMAT:
            raise NewerFormat(f"Stack {self._name}", outputs["OtsingFormat"])
        return outputs

    @cached_property
    def _connections(self) -> Connections:
        environ = {
            variable: self._outputs.get(output, "") for output, variable in VARIABLES.items()
        }
        return on_aws(environ, Clients(self._session))

    @cached_property
    def _ready(self) -> Connections:
        ensure_index(self._connections)  # a new stack's dispatcher may not have run yet
        return self._connections

    @cached_property
    def _lambda(self) -> "LambdaClient":
        return self._session.client("lambda", config=_INVOKING)


def _wait_for(is_quiet: Callable[[], bool], tick: Tick) -> None:
    polls = 0
    while (polls := polls + 1 if is_quiet() else 0) < _QUIET_POLLS:
        tick()
        time.sleep(_POLL_SECONDS)
