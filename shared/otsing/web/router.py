"""Brings a request to its view, and turns what goes wrong there into an answer."""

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
from otsing.web import endpoints, problems, responses
from otsing.web.events import Event
from otsing.web.problems import Problem
from otsing.web.responses import Reply, View
from otsing.web.visit import Visit

_log = logging.getLogger(__name__)


def answer(visit: Visit, event: Event, context: LambdaContext) -> Event:
    resolver = _api() if visit.is_api else _pages()
    return resolver.answer(visit, event, context)


@cache
def _api() -> "_Resolver":
    return _Resolver(endpoints.ROUTES, endpoints.problem)


@cache
def _pages() -> "_Resolver":
    from otsing.web import pages  # the API's cold start does without templates and locales

    return _Resolver(pages.ROUTES, pages.problem)


class _Resolver(APIGatewayRestResolver, threading.local):
    """Powertools keeps the current event on its class. Here each thread has its own."""

    def __init__(self, routes: Mapping[str, View], show: Callable[[Visit, Problem], Reply]) -> None:
        super().__init__()
        self._known, self._show = routes, show
        for route, view in routes.items():
            self.route(route, list(responses.METHODS))(lambda view=view: self._serve(view))
        self.not_found(lambda error: self._serve(self._refuse))

    def answer(self, visit: Visit, event: Event, context: LambdaContext) -> Event:
        event = event | {"path": visit.route}
        self.current_event = APIGatewayProxyEvent(event)
        self.context["visit"] = visit
        return self.resolve(event, context)

    def _serve(self, view: View) -> Reply:
        visit: Visit = self.context["visit"]
        try:
            is_preflight = visit.method == "OPTIONS" and visit.route in self._known
            reply = Response(HTTPStatus.NO_CONTENT.value, body="") if is_preflight else view(visit)
        except Exception as error:
            reply = self._show(visit, _as_problem(error))
        return responses.finished(reply, visit)

    def _refuse(self, visit: Visit) -> Reply:
        raise problems.read_only() if visit.route in self._known else problems.not_found()


def _as_problem(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case BadQuery():
            return Problem(HTTPStatus.BAD_REQUEST, error.code, str(error))
        case IndexDown():
            _log.warning("%s", error)
            return problems.index_down()
    _log.error("A request failed.", exc_info=error)
    return problems.internal()
