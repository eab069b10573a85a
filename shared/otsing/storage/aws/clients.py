"""The boto3 clients, each made on first use, since a cold start pays for every one."""

import threading
from typing import TYPE_CHECKING, Any, Literal, cast

import boto3
from botocore.config import Config

if TYPE_CHECKING:
    from mypy_boto3_dynamodb import DynamoDBClient
    from mypy_boto3_s3 import S3Client
    from mypy_boto3_sqs import SQSClient

_CONFIG = Config(
    retries={"mode": "standard", "total_max_attempts": 8},  # throttling, 5xx, lost connections
    connect_timeout=5,
    read_timeout=30,
    max_pool_connections=32,
    parameter_validation=False,  # the service does it again, and our CPU time is billed
)


class Clients:
    def __init__(
        self, session: boto3.Session | None = None, endpoint_url: str | None = None
    ) -> None:
        self._session = session or boto3.Session()
        self._endpoint_url = endpoint_url
        self._made: dict[str, Any] = {}
        self._lock = threading.Lock()  # clients are thread-safe, but making them is not

    @property
    def dynamodb(self) -> "DynamoDBClient":
        return cast("DynamoDBClient", self._client("dynamodb"))

    @property
    def sqs(self) -> "SQSClient":
        return cast("SQSClient", self._client("sqs"))

    @property
    def s3(self) -> "S3Client":
        return cast("S3Client", self._client("s3"))

    @property
    def logs(self) -> Any:
        return self._client("logs")

    def _client(self, service: Literal["dynamodb", "sqs", "s3", "logs"]) -> Any:
        with self._lock:
            if service not in self._made:
                self._made[service] = self._session.client(
                    service, endpoint_url=self._endpoint_url, config=_CONFIG
                )
            return self._made[service]
