"""Routes a request to its view, and turns an exception there into an error response."""

import logging
import threading
from collections.abc import Callable, Mapping
from functools import cache
from http import HTTPStatus

from aws_lambda_powertools.event_handler import APIGatewayRestResolver, Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEvent
from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.model.errors import IndexDown
from otsing.search.limits import BadQuery
from otsing.web import endpoints, errors, responses
from otsing.web.errors import HttpError
from otsing.web.events import Event
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse, View

_log = logging.getLogger(__name__)


def answer(request: HttpRequest, event: Event, context: LambdaContext) -> Event:
    resolver = _api() if request.is_api else _pages()
    return resolver.answer(request, event, context)


@cache
def _api() -> "_Resolver":
    return _Resolver(endpoints.ROUTES, endpoints.show_error)


@cache
def _pages() -> "_Resolver":
    from otsing.web import pages  # the API's cold start does without templates and locales

    return _Resolver(pages.ROUTES, pages.show_error)


class _Resolver(APIGatewayRestResolver, threading.local):
    """Powertools keeps the current event on its class. Here each thread has its own."""

    def __init__(
        self, routes: Mapping[str, View], show: Callable[[HttpRequest, HttpError], HttpResponse]
    ) -> None:
        super().__init__()
        self._known, self._show = routes, show
        for route, view in routes.items():
            self.route(route, list(responses.METHODS))(lambda view=view: self._serve(view))
        self.not_found(lambda error: self._serve(self._refuse))

    def answer(self, request: HttpRequest, event: Event, context: LambdaContext) -> Event:
        event = event | {"path": request.route}
        self.current_event = APIGatewayProxyEvent(event)
        self.context["request"] = request
        return self.resolve(event, context)

    def _serve(self, view: View) -> HttpResponse:
        request: HttpRequest = self.context["request"]
        try:
            is_preflight = request.method == "OPTIONS" and request.route in self._known
            response = (
                Response(HTTPStatus.NO_CONTENT.value, body="") if is_preflight else view(request)
            )
        except Exception as error:
            response = self._show(request, _as_http_error(error))
        return responses.with_common_headers(response, request)

    def _refuse(self, request: HttpRequest) -> HttpResponse:
        raise errors.read_only() if request.route in self._known else errors.not_found()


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
