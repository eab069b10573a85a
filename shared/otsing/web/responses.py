"""What views answer with, and the headers that every answer gets."""

from collections.abc import Callable
from http import HTTPStatus

from aws_lambda_powertools.event_handler import Response
from pydantic_core import to_json

from otsing.web.visit import Visit

Reply = Response[str]
View = Callable[[Visit], Reply]
METHODS = ("GET", "HEAD", "OPTIONS")
_RETRY_SECONDS = 30


def text(body: str, media_type: str, *, status: int = HTTPStatus.OK, keep: int = 0) -> Reply:
    """An answer that a browser may reuse for `keep` seconds."""
    caching = f"max-age={keep}" if keep else "no-cache"
    charset = "; charset=utf-8" if media_type.startswith("text/") else ""
    return Response(int(status), media_type + charset, body, {"Cache-Control": caching})


def json(value: object, *, status: int = HTTPStatus.OK, keep: int = 0) -> Reply:
    return text(to_json(value).decode(), "application/json", status=status, keep=keep)


def redirect(location: str) -> Reply:
    return Response(HTTPStatus.SEE_OTHER.value, "text/plain", "", {"Location": location})


def finished(reply: Reply, visit: Visit) -> Reply:
    reply.headers["X-Content-Type-Options"] = "nosniff"
    if visit.is_api:
        reply.headers.update(_cors(visit))
    if visit.method == "OPTIONS" or reply.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        reply.headers["Allow"] = ", ".join(METHODS)
    if reply.status_code == HTTPStatus.SERVICE_UNAVAILABLE:
        reply.headers["Retry-After"] = str(_RETRY_SECONDS)
    if visit.method == "HEAD":
        reply.headers["Content-Length"] = str(len((reply.body or "").encode()))
        reply.body = ""
    return reply


def _cors(visit: Visit) -> dict[str, str]:
    """Not Powertools' CORSConfig, which is fixed at start-up while the settings are live."""
    allowed = {origin.strip().rstrip("/").lower() for origin in visit.settings.site.cors_origins}
    origin = "*" if "*" in allowed else visit.headers.get("origin", "")
    headers = {"Vary": "Origin"} if allowed else {}
    if origin in allowed:
        headers["Access-Control-Allow-Origin"] = origin
        if visit.method == "OPTIONS":
            headers["Access-Control-Allow-Methods"] = ", ".join(METHODS)
            headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
            headers["Access-Control-Max-Age"] = "3600"
    return headers
