"""API Gateway's REST events, for calling the search function without API Gateway."""

from collections.abc import Mapping
from typing import Any

Event = dict[str, Any]


def get(
    path: str,
    parameters: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    stage: str = "",
) -> Event:
    """The event for a GET of `path`, which does not include the stage."""
    proxy = path.removeprefix("/")
    return {
        "httpMethod": "GET",
        "resource": "/{proxy+}" if proxy else "/",
        "path": path,
        "pathParameters": {"proxy": proxy} if proxy else None,
        "queryStringParameters": dict(parameters) if parameters else None,
        "headers": dict(headers or {}),
        "requestContext": {
            "stage": stage or "$default",
            "path": f"/{stage}{path}" if stage else path,
        },
        "body": None,
        "isBase64Encoded": False,
    }
