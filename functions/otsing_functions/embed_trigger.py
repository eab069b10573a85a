"""The dispatcher's part in semantic search: it invokes the embed function while pages wait."""

import json
import os
from dataclasses import asdict

from otsing.model.settings import Settings
from otsing.semantic import embeddings, models
from otsing.storage.rows import Rows


def start_embedding(rows: Rows, settings: Settings, now: float) -> None:
    """Only a stack names an embed function. The local runtime calls the function itself."""
    function = os.environ.get("OTSING_EMBED_FUNCTION")
    if not function or not models.in_use(rows, settings):
        return
    concurrency = int(os.environ["OTSING_EMBED_CONCURRENCY"])
    if partitions := embeddings.lease_partitions(rows, concurrency, now):
        import boto3

        client = boto3.client("lambda")
        for partition in partitions:
            payload = json.dumps(asdict(partition))
            client.invoke(FunctionName=function, InvocationType="Event", Payload=payload)
