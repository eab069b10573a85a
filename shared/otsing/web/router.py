"""Routes a request to its view, and turns an exception there into an error response."""

import logging
import threading
from functools import cache
from http import HTTPStatus

from aws_lambda_powertools.event_handler import APIGatewayRestResolver
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEvent
from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.model.errors import IndexDown
from otsing.search.limits import BadQuery
from otsing.web import endpoints, errors, headers, responses
from otsing.web.errors import HttpError
from otsing.web.events import Event
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse
from otsing.web.routes import Route, RouteGroup

_log = logging.getLogger(__name__)


def answer(request: HttpRequest, event: Event, context: LambdaContext) -> Event:
    return _resolver(_group_of(request.route)).answer(request, event, context)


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


@cache
def _resolver(group: RouteGroup) -> "_Resolver":
    return _Resolver(group)


class _Resolver(APIGatewayRestResolver, threading.local):
    """Powertools keeps the current event on its class. Here each thread has its own."""

    def __init__(self, group: RouteGroup) -> None:
        super().__init__()
        self._group = group
        for path, route in group.routes.items():
            self.route(path, list(route.allowed))(lambda: self._serve())
        self.not_found(lambda error: self._serve())

    def answer(self, request: HttpRequest, event: Event, context: LambdaContext) -> Event:
        event = event | {"path": request.route}
        self.current_event = APIGatewayProxyEvent(event)
        self.context["request"] = request
        return self.resolve(event, context)

    def _serve(self) -> HttpResponse:
        request: HttpRequest = self.context["request"]
        route = self._group.routes.get(request.route)
        if route and not request.shows(route.part):
            route = None
        try:
            response = _view(route, request)
        except Exception as error:
            response = self._group.show_error(request, _as_http_error(error))
        return headers.completed(response, request, self._group, route)


def _view(route: Route | None, request: HttpRequest) -> HttpResponse:
    if route is None:
        raise errors.not_found()
    if request.method == "OPTIONS":
        return responses.empty()
    if request.method not in route.methods:
        raise errors.wrong_method(route.methods[0])
    return route.view(request)


def _as_http_error(error: Exception) -> HttpError:
    match error:
        case HttpError():
            return error
        case BadQuery():
            return HttpError(HTTPStatus.BAD_REQUEST, error.code, str(error))
        case IndexDown():
            _log.warning("%s", error)
            return errors.index_down()
    _log.error("A request failed.", exc_info=error)
    return errors.internal()
