"""The boto3 stores on moto, behind a loopback server where a test can watch or spoil each call."""

import io
import json
import logging
import threading
import uuid
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from unittest.mock import patch

import boto3
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from waitress import create_server
from werkzeug import Request, Response

from otsing.connections import Connections, on_aws
from otsing.model.clock import Clock
from otsing.storage import MAX_RECEIVES, PAGES_PREFIX
from otsing.storage.aws.clients import Clients
from otsing.storage.aws.table import INDEX_NAME


@dataclass(frozen=True)
class Call:
    service: str  # dynamodb, sqs or s3
    operation: str  # of S3: the HTTP method, or LIST
    path: str
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


Forward = Callable[[bytes], Response]
"""Passes the call on to moto, with this body."""


class Moto:
    def __init__(self):
        self.intercept: Callable[[Call, Forward], Response] | None = None
        self._moto = DomainDispatcherApplication(create_backend_app)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        # One thread, because moto's conditional writes race.
        server = create_server(self._serve, host="127.0.0.1", port=0, threads=1)
        threading.Thread(target=server.run, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.effective_port}"
        session = boto3.Session()
        session.events.register("before-send.s3", _expect_nothing)
        self.clients = Clients(session, self.url)

    @contextmanager
    def intercepting(self, intercept):
        before, self.intercept = self.intercept, intercept
        try:
            yield intercept
        finally:
            self.intercept = before

    def _serve(self, environ, start_response):
        request = Request(environ)
        service = request.headers["Authorization"].split("/")[3]
        target = request.headers.get("X-Amz-Target", "").rpartition(".")[2]
        method = "LIST" if "list-type" in request.args else request.method
        call = Call(service, target or method, request.path, request.get_data())
        forward = partial(self._forward, environ)
        response = self.intercept(call, forward) if self.intercept else forward(call.body)
        return response(environ, start_response)

    def _forward(self, environ, body):
        changed = {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        response = Response.from_app(self._moto, environ | changed, buffered=True)
        response.headers.remove("x-amz-crc32")  # so that a test may change the answer
        return response


def _expect_nothing(request, **_):
    """waitress never answers an empty upload that says `Expect: 100-continue`."""
    request.headers.pop("Expect", None)


@cache
def moto() -> Moto:
    """The one server of this process."""
    return Moto()


@contextmanager
def on_moto(opensearch_url="", index_prefix="otsing", clock: Clock | None = None):
    """Connections on a new table, bucket and queues. The queues go by `clock`."""
    clock = clock or Clock()
    with new_resources(clock) as environ:
        wired = on_aws(environ, moto().clients)
        yield Connections(
            wired.table, wired.bucket, wired.queues, opensearch_url, index_prefix, clock
        )


@contextmanager
def new_resources(clock: Clock):
    """Yields the variables that name them."""
    clients, name = moto().clients, new_name()
    environ = create_table(clients, name) | create_queues_and_bucket(clients, name)
    with patch("moto.sqs.models.unix_time_millis", lambda: clock.now() * 1000):
        yield environ
    clients.dynamodb.delete_table(TableName=name)


def new_name():
    return f"otsing-{uuid.uuid4().hex[:12]}"


def create_table(clients, name):
    def key(attribute, kind):
        return {"AttributeName": attribute, "KeyType": kind}

    clients.dynamodb.create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        AttributeDefinitions=[
            {"AttributeName": each, "AttributeType": "S"} for each in ("key", "lane", "place")
        ],
        KeySchema=[key("key", "HASH")],
        GlobalSecondaryIndexes=[
            {
                "IndexName": INDEX_NAME,
                "KeySchema": [key("lane", "HASH"), key("place", "RANGE")],
                "Projection": {"ProjectionType": "KEYS_ONLY"},
            }
        ],
    )
    return {"OTSING_TABLE": name}


def create_queues_and_bucket(clients, name):
    sqs, environ = clients.sqs, {"OTSING_BUCKET": name}

    def arn(url):
        answer = sqs.get_queue_attributes(QueueUrl=url, AttributeNames=["QueueArn"])
        return answer["Attributes"]["QueueArn"]

    for queue in ("FRONTIER", "PAGES", "CHORES"):
        dead = sqs.create_queue(QueueName=f"{name}-{queue}-dead")["QueueUrl"]
        policy = json.dumps({"deadLetterTargetArn": arn(dead), "maxReceiveCount": MAX_RECEIVES})
        live = sqs.create_queue(QueueName=f"{name}-{queue}", Attributes={"RedrivePolicy": policy})
        environ |= {f"OTSING_{queue}_QUEUE": live["QueueUrl"], f"OTSING_{queue}_DEAD_QUEUE": dead}
    notification = {
        "QueueArn": arn(environ["OTSING_PAGES_QUEUE"]),
        "Events": ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"],
        "Filter": {"Key": {"FilterRules": [{"Name": "prefix", "Value": PAGES_PREFIX}]}},
    }
    clients.s3.create_bucket(Bucket=name)
    clients.s3.put_bucket_notification_configuration(
        Bucket=name, NotificationConfiguration={"QueueConfigurations": [notification]}
    )
    return environ
