"""Routes a request to its view, and turns an exception there into an error response."""

import logging
import traceback
from http import HTTPStatus

from otsing.model.errors import IndexDown
from otsing.search.limits import BadQuery
from otsing.web import endpoints, errors, headers, responses
from otsing.web.errors import HttpError
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse
from otsing.web.routes import Route, RouteGroup

_log = logging.getLogger(__name__)


def respond(request: HttpRequest) -> HttpResponse:
    group = _group_of(request.route)
    route = group.routes.get(request.route)
    if route and not request.shows(route.part):
        route = None
    try:
        response = _view(route, request)
    except Exception as error:
        response = group.show_error(request, _as_http_error(request, error))
    return headers.completed(response, request, group, route)


def _group_of(route: str) -> RouteGroup:
    """Each is imported on first use: the API's cold start does without templates and locales."""
    if route.startswith("/widget") or route in ("/api/opened", "/api/origin"):
        from otsing.web import widget

        return widget.GROUP
    if route.startswith("/customsearch/"):
        from otsing.web.customsearch import views

        return views.GROUP
    if route == "/mcp":
        from otsing.web.mcp import protocol

        return protocol.GROUP
    if route.startswith("/api/") or route in endpoints.GROUP.routes:
        return endpoints.GROUP
    from otsing.web import pages

    return pages.GROUP


def _view(route: Route | None, request: HttpRequest) -> HttpResponse:
    if route is None:
        raise errors.not_found()
    if request.method == "OPTIONS":
        return responses.empty()
    if request.method not in route.methods:
        raise errors.wrong_method(route.methods[0])
    return route.view(request)


def _as_http_error(request: HttpRequest, error: Exception) -> HttpError:
    match error:
        case HttpError():
            return error
        case BadQuery():
            return HttpError(HTTPStatus.BAD_REQUEST, error.code, str(error))
        case IndexDown():
            _log.warning("%s", error)
            return errors.index_down()
    if request.settings.analytics.keep_days:
        _log.error("A request failed.", exc_info=error)
    else:  # the message may quote the query, which the operator wants in no log
        frames = "".join(traceback.format_tb(error.__traceback__))
        _log.error("A request failed with %s.\n%s", type(error).__name__, frames)
    return errors.internal()
