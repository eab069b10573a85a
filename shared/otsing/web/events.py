"""API Gateway's REST events, and the function's responses to them."""

import base64
from collections.abc import Mapping
from typing import Any

from otsing.web.responses import HttpResponse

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


def with_body(event: Event, method: str, body: bytes) -> Event:
    """The same event, for a request by another method."""
    encoded = base64.b64encode(body).decode() if body else None
    return event | {"httpMethod": method, "body": encoded, "isBase64Encoded": bool(body)}


def of_response(response: HttpResponse) -> Event:
    """What the function returns to API Gateway."""
    body = response.body
    return {
        "statusCode": int(response.status),
        "multiValueHeaders": {name: [value] for name, value in response.headers.items()},
        "body": base64.b64encode(body).decode() if isinstance(body, bytes) else body,
        "isBase64Encoded": isinstance(body, bytes),
    }


def body_of(answer: Event) -> bytes:
    """The bytes that API Gateway would send for the function's answer."""
    body: str = answer.get("body") or ""
    return base64.b64decode(body) if answer.get("isBase64Encoded") else body.encode()
