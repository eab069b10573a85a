"""What AWS does now and then and moto never does. Each fault takes a call and answers it."""

import json
import random
from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

from werkzeug import Response

from tests.support.aws import moto


def refusal(code, status=400):
    return Response(json.dumps({"__type": code, "message": code}), status)


def throttling(call, forward):
    if call.service == "s3":
        return Response("<Error><Code>SlowDown</Code></Error>", 503)
    dynamodb = call.service == "dynamodb"
    return refusal("ProvisionedThroughputExceededException" if dynamodb else "RequestThrottled")


def past_retrying(call, forward):
    """Stands for the last of boto3's attempts: an error that it hands on to the caller."""
    if call.service == "s3":
        return Response("<Error><Code>GivenUp</Code></Error>", 400)
    return refusal("GivenUp")


def lost_answer(call, forward):
    """The call takes effect, and the caller cannot know."""
    if call.operation in ("PutItem", "UpdateItem", "SendMessageBatch", "PUT", "DELETE"):
        forward(call.body)
        return Response("", 500)
    return None


def unprocessed_items(call, forward):
    if call.operation != "BatchGetItem":
        return None
    [(table, wanted)] = call.json["RequestItems"].items()
    if len(keys := wanted["Keys"]) < 2:
        return None
    request = {"RequestItems": {table: wanted | {"Keys": keys[::2]}}}
    answer = json.loads(forward(json.dumps(request).encode()).data)
    return Response(json.dumps(answer | {"UnprocessedKeys": {table: {"Keys": keys[1::2]}}}))


def failed_entries(call, forward):
    if call.service != "sqs" or not call.operation.endswith("Batch"):
        return None
    entries, answer = call.json["Entries"], {"Successful": []}
    if entries[1::2]:
        answer = json.loads(
            forward(json.dumps(call.json | {"Entries": entries[1::2]}).encode()).data
        )
    failed = [{"Id": e["Id"], "SenderFault": False, "Code": "InternalError"} for e in entries[::2]]
    return Response(json.dumps(answer | {"Failed": failed}))


@contextmanager
def suffering(*faults, chance=0.3, seed=1):
    """Lets each fault strike moto's calls at its first chance, and from then on at random.

    Yields how often each has struck.
    """
    dice, struck = random.Random(seed), Counter()

    def intercept(call, forward):
        waiting = [fault for fault in faults if not struck[fault.__name__]]
        drawn = [dice.choice(faults)] if dice.random() < chance else []
        for fault in waiting + drawn:
            if (answer := fault(call, forward)) is not None:
                struck[fault.__name__] += 1
                return answer
        return forward(call.body)

    # boto3 would wait for seconds between attempts, and stop retrying at this rate of faults.
    with (
        patch("botocore.retries.standard.ExponentialBackoff.delay_amount", return_value=0),
        patch("botocore.retries.quota.RetryQuota.acquire", return_value=True),
        patch("otsing.storage.aws.batches._FIRST_PAUSE", 0),
        moto().intercepting(intercept),
    ):
        yield struck
