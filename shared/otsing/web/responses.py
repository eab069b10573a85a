"""HTTP responses."""

from dataclasses import dataclass, field
from http import HTTPStatus

from pydantic_core import to_json


@dataclass
class HttpResponse:
    status: int
    body: str | bytes = ""  # bytes reach API Gateway as base64
    headers: dict[str, str] = field(default_factory=dict)


def text(
    body: str | bytes, media_type: str, *, status: int = HTTPStatus.OK, max_age: int = 0
) -> HttpResponse:
    """A response that a browser may reuse for `max_age` seconds."""
    caching = f"max-age={max_age}" if max_age else "no-cache"
    charset = "; charset=utf-8" if media_type.startswith("text/") else ""
    headers = {"Content-Type": media_type + charset, "Cache-Control": caching}
    return HttpResponse(status, body, headers)


def json(value: object, *, status: int = HTTPStatus.OK, max_age: int = 0) -> HttpResponse:
    return text(to_json(value).decode(), "application/json", status=status, max_age=max_age)


def empty(status: int = HTTPStatus.NO_CONTENT) -> HttpResponse:
    return HttpResponse(status)


def redirect(location: str) -> HttpResponse:
    headers = {"Content-Type": "text/plain", "Location": location}
    return HttpResponse(HTTPStatus.SEE_OTHER, "", headers)
