"""The headers that every response gets: for caches, for other origins, and for its status."""

from http import HTTPStatus

from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse
from otsing.web.routes import Route, RouteGroup

RETRY_SECONDS = 30
_PREFLIGHT_SECONDS = 3600


def completed(
    response: HttpResponse, request: HttpRequest, group: RouteGroup, route: Route | None
) -> HttpResponse:
    headers, status = response.headers, response.status
    headers["X-Content-Type-Options"] = "nosniff"
    if not (route and route.is_static):
        _keep_private(response, request)
    if group.cors:
        _allow_origin(response, request, group, route)
    if route and (request.method == "OPTIONS" or status == HTTPStatus.METHOD_NOT_ALLOWED):
        headers["Allow"] = ", ".join(route.allowed)
    if status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = 'Bearer error="invalid_token"'  # RFC 6750, section 3
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        headers["Retry-After"] = str(RETRY_SECONDS)
    if request.method == "HEAD":
        body = response.body
        headers["Content-Length"] = str(len(body.encode() if isinstance(body, str) else body))
        response.body = ""
    return response


def _keep_private(response: HttpResponse, request: HttpRequest) -> None:
    """No cache keeps a private answer, or gives a public one to a visitor who has signed in."""
    _vary(response, "Authorization", "Cookie", request.settings.site.audience_header)
    if request.credentials:
        response.headers["Cache-Control"] = "private, no-store"


def _allow_origin(
    response: HttpResponse, request: HttpRequest, group: RouteGroup, route: Route | None
) -> None:
    """Credentials are not allowed, so another site can never search with a visitor's cookie."""
    if request.settings.site.cors_origins:
        _vary(response, "Origin")
    if origin := request.allowed_origin:
        response.headers["Access-Control-Allow-Origin"] = origin
        if route and request.method == "OPTIONS":
            names = ("Authorization", "Content-Type", *group.cors_headers)
            response.headers["Access-Control-Allow-Methods"] = ", ".join(route.allowed)
            response.headers["Access-Control-Allow-Headers"] = ", ".join(names)
            response.headers["Access-Control-Max-Age"] = str(_PREFLIGHT_SECONDS)


def _vary(response: HttpResponse, *names: str | None) -> None:
    listed = response.headers.get("Vary", "").split(", ")
    response.headers["Vary"] = ", ".join(filter(None, dict.fromkeys([*listed, *names])))
