"""Requests to OpenSearch: signed where AWS wants it, quick to fail, and with two kinds of error."""

import logging
import os
import re
from typing import Any
from urllib.parse import urlsplit

from opensearchpy import OpenSearch, Urllib3AWSV4SignerAuth, exceptions
from urllib3 import Timeout

from otsing.model.errors import IndexDown, OtsingError

SEARCH_SECONDS = 10  # within API Gateway's limit, even for a search of two requests
WORK_SECONDS = 120
_CONNECT_SECONDS = 2
_CONNECTIONS = 16
_AWS_DOMAIN = re.compile(r"\.([a-z0-9-]+)\.(?:es\.amazonaws\.com(?:\.cn)?|(?:aos|es)\.on\.aws)$")

# The client logs every failure with a traceback, and here each one is raised as well.
logging.getLogger("opensearch").setLevel(logging.ERROR)


class Refused(OtsingError):
    """OpenSearch is up, and will not do this."""

    def __init__(self, status: int, kind: str, detail: str) -> None:
        super().__init__(f"OpenSearch refused a request with {status} {kind}: {detail[:300]}")
        self.status = status
        self.kind = kind


def is_passing(status: int) -> bool:
    """Whether the same request may succeed later. A 403 is also a full disk's write block."""
    return status in (401, 403, 408, 429) or status >= 500


def cause(error: Any) -> str:
    """The innermost reason in one of OpenSearch's error objects, on one line."""
    while isinstance(error, dict):
        inner = error.get("error") or error.get("caused_by") or error.get("root_cause", [None])[:1]
        inner = inner[0] if isinstance(inner, list) and inner else inner
        error = inner or error.get("reason") or error.get("type") or error.get("message")
    return " ".join(str(error).split())


class Connection:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url if "://" in url else f"https://{url}")
            secure = parts.scheme == "https"
            host, port = parts.hostname, parts.port or (443 if secure else 80)
        except ValueError:
            host = None
        if not host or parts.scheme not in ("http", "https"):
            raise OtsingError(
                "OTSING_OPENSEARCH_URL is no http(s) address; write it as http://HOST:9200."
            )
        self._shown = f"{parts.scheme}://{host}:{port}"  # without a password
        signer = _signer(host)
        self._client = OpenSearch(
            parts.geturl()
            if parts.port
            else parts._replace(netloc=f"{parts.netloc}:{port}").geturl(),
            max_retries=0,
            pool_maxsize=_CONNECTIONS,
            **({"http_auth": signer} if signer else {}),
        )

    def call(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        seconds: float = WORK_SECONDS,
        **params: Any,
    ) -> Any:
        """The answer's JSON. A body is JSON, or bytes for the endpoints that take lines."""
        query = {k: str(v).lower() if isinstance(v, bool) else v for k, v in params.items()}
        lines = {"content-type": "application/x-ndjson"} if isinstance(body, bytes) else None
        timeout: Any = Timeout(connect=_CONNECT_SECONDS, read=seconds)
        try:
            return self._client.transport.perform_request(
                method, f"/{path}", query, body, timeout=timeout, headers=lines
            )
        except exceptions.ConnectionTimeout:
            raise self.down("does not answer in time") from None
        except exceptions.ConnectionError:
            raise self.down("cannot be reached") from None
        except exceptions.SerializationError:
            raise self.down("does not answer as OpenSearch does") from None
        except exceptions.TransportError as error:
            status, detail = int(error.status_code), cause(error.info or error.error)
            if is_passing(status):
                raise self.down(f"answers {status} ({detail[:200]})") from None
            raise Refused(status, error.error, detail) from None

    def down(self, how: str) -> IndexDown:
        return IndexDown(f"OpenSearch at {self._shown} {how}; check it and try again.")


def _signer(host: str) -> Urllib3AWSV4SignerAuth | None:
    domain = _AWS_DOMAIN.search(host)
    asked = os.environ.get("OTSING_OPENSEARCH_SIGN", "").lower()
    if asked == "false" or not (domain or asked == "true"):
        return None
    import boto3

    session = boto3.Session()
    credentials, region = session.get_credentials(), domain[1] if domain else session.region_name
    if not credentials or not region:
        raise OtsingError("Signing for OpenSearch needs AWS credentials and a region; set them.")
    return Urllib3AWSV4SignerAuth(credentials, region, "es")
