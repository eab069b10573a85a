"""HTTP responses."""

from http import HTTPStatus
from typing import Any

from aws_lambda_powertools.event_handler import Response
from pydantic_core import to_json

HttpResponse = Response[Any]  # its body is text, or bytes that go out as base64


def text(
    body: str | bytes, media_type: str, *, status: int = HTTPStatus.OK, max_age: int = 0
) -> HttpResponse:
    """A response that a browser may reuse for `max_age` seconds."""
    caching = f"max-age={max_age}" if max_age else "no-cache"
    charset = "; charset=utf-8" if media_type.startswith("text/") else ""
    return Response(int(status), media_type + charset, body, {"Cache-Control": caching})


def json(value: object, *, status: int = HTTPStatus.OK, max_age: int = 0) -> HttpResponse:
    return text(to_json(value).decode(), "application/json", status=status, max_age=max_age)


def empty(status: int = HTTPStatus.NO_CONTENT) -> HttpResponse:
    return Response(int(status), body="")


def redirect(location: str) -> HttpResponse:
    return Response(HTTPStatus.SEE_OTHER.value, "text/plain", "", {"Location": location})
