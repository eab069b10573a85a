"""From the variables that the template gives each function to a stack's services."""

from collections.abc import Mapping

from otsing.services import DEFAULT_INDEX_PREFIX, Queues, Services
from otsing.storage.aws.bucket import S3Bucket
from otsing.storage.aws.clients import Clients
from otsing.storage.aws.queue import SqsQueue
from otsing.storage.aws.table import DynamoTable


def services_from(environ: Mapping[str, str], clients: Clients | None = None) -> Services:
    """Connects to nothing yet. A function is given only the variables of what it uses."""
    clients = clients or Clients()

    def named(what: str) -> str:
        return environ.get(f"OTSING_{what}", "")

    queues = (
        SqsQueue(clients, named(f"{name}_QUEUE"), named(f"{name}_DEAD_QUEUE"))
        for name in ("FRONTIER", "PAGES", "CHORES")
    )
    return Services(
        DynamoTable(clients, named("TABLE")),
        S3Bucket(clients, named("BUCKET")),
        Queues(*queues),
        named("OPENSEARCH_URL"),
        named("INDEX") or DEFAULT_INDEX_PREFIX,
    )
