"""The dispatcher's part in semantic search: it invokes the embed function while pages wait."""

import json
import os
from dataclasses import asdict

from otsing.semantic import embeddings
from otsing.storage.rows import Rows


def start_embedding(rows: Rows, now: float) -> None:
    """Only a stack names an embed function. The local runtime calls the function itself."""
    function = os.environ.get("OTSING_EMBED_FUNCTION")
    if not function or not embeddings.any_waiting(rows):
        return
    concurrency = int(os.environ["OTSING_EMBED_CONCURRENCY"])
    if shards := embeddings.lease_shards(rows, concurrency, now):
        import boto3

        client = boto3.client("lambda")
        for shard in shards:
            payload = json.dumps(asdict(shard))
            client.invoke(FunctionName=function, InvocationType="Event", Payload=payload)
