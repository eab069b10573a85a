"""One contract for both sets of stores. OTSING_TEST_LOCALSTACK_URL adds LocalStack's SQS and S3."""

import os
import time

import pytest

from otsing.connections import embedded, on_aws
from otsing.model.clock import Clock
from otsing.storage.aws.clients import Clients
from tests.support import aws

LOCALSTACK_URL = os.environ.get("OTSING_TEST_LOCALSTACK_URL")


@pytest.fixture(params=["embedded", "moto"] + ["localstack"] * bool(LOCALSTACK_URL))
def stores(request, tmp_path):
    """Connections with no index. Sleeping on their clock takes no time, except on LocalStack."""
    skipped = []
    clock = Clock(lambda: time.time() + sum(skipped), skipped.append)
    if request.param == "embedded":
        yield embedded(tmp_path, "", clock=clock)
    elif request.param == "moto":
        with aws.on_moto(clock=clock) as connections:
            yield connections
    else:
        clients = Clients(endpoint_url=LOCALSTACK_URL)
        environ = aws.create_queues_and_bucket(clients, aws.new_name())
        yield on_aws(environ, clients)
