"""HTTP responses, and the headers that all of them get."""

from collections.abc import Callable
from http import HTTPStatus

from aws_lambda_powertools.event_handler import Response
from pydantic_core import to_json

from otsing.web.request import HttpRequest

HttpResponse = Response[str]
View = Callable[[HttpRequest], HttpResponse]
METHODS = ("GET", "HEAD", "OPTIONS")
_RETRY_SECONDS = 30


def text(
    body: str, media_type: str, *, status: int = HTTPStatus.OK, max_age: int = 0
) -> HttpResponse:
    """A response that a browser may reuse for `max_age` seconds."""
    caching = f"max-age={max_age}" if max_age else "no-cache"
    charset = "; charset=utf-8" if media_type.startswith("text/") else ""
    return Response(int(status), media_type + charset, body, {"Cache-Control": caching})


def json(value: object, *, status: int = HTTPStatus.OK, max_age: int = 0) -> HttpResponse:
    return text(to_json(value).decode(), "application/json", status=status, max_age=max_age)


def redirect(location: str) -> HttpResponse:
    return Response(HTTPStatus.SEE_OTHER.value, "text/plain", "", {"Location": location})


def with_common_headers(response: HttpResponse, request: HttpRequest) -> HttpResponse:
    response.headers["X-Content-Type-Options"] = "nosniff"
    if request.is_api:
        response.headers.update(_cors(request))
    if request.method == "OPTIONS" or response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        response.headers["Allow"] = ", ".join(METHODS)
    if response.status_code == HTTPStatus.SERVICE_UNAVAILABLE:
        response.headers["Retry-After"] = str(_RETRY_SECONDS)
    if request.method == "HEAD":
        response.headers["Content-Length"] = str(len((response.body or "").encode()))
        response.body = ""
    return response


def _cors(request: HttpRequest) -> dict[str, str]:
    """Not Powertools' CORSConfig, which is fixed at start-up while the settings are live."""
    allowed = {origin.strip().rstrip("/").lower() for origin in request.settings.site.cors_origins}
    origin = "*" if "*" in allowed else request.headers.get("origin", "")
    headers = {"Vary": "Origin"} if allowed else {}
    if origin in allowed:
        headers["Access-Control-Allow-Origin"] = origin
        if request.method == "OPTIONS":
            headers["Access-Control-Allow-Methods"] = ", ".join(METHODS)
            headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
            headers["Access-Control-Max-Age"] = "3600"
    return headers
