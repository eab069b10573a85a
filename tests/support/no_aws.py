"""Leaves tests and benchmarks no way to a real AWS account."""

import os

NOWHERE = "http://127.0.0.1:9"


def shut_out_aws():
    os.environ.pop("AWS_PROFILE", None)
    os.environ.setdefault("AWS_ENDPOINT_URL", NOWHERE)
    os.environ.update(
        AWS_ACCESS_KEY_ID="test",
        AWS_SECRET_ACCESS_KEY="test",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
    )
