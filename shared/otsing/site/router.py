"""Which view answers which path, and what becomes of a request that fails."""

import logging
import threading
from collections.abc import Callable
from functools import partial
from http import HTTPStatus

from aws_lambda_powertools.event_handler import APIGatewayRestResolver, Response
from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEvent
from aws_lambda_powertools.utilities.typing import LambdaContext

from otsing.errors import IndexDown
from otsing.querying.request import BadQuery
from otsing.site import api, problems, responses
from otsing.site.events import Event
from otsing.site.problems import Cause, Failure, Problem
from otsing.site.responses import Reply
from otsing.site.visit import Visit

View = Callable[[Visit], Reply]

ROUTES: dict[str, View] = {
    "/api/search": api.search,
    "/health": api.health,
}

_log = logging.getLogger(__name__)


class _Resolver(APIGatewayRestResolver, threading.local):
    """Powertools keeps the current event on its class. Here each thread has its own."""

    def __init__(self) -> None:
        super().__init__()
        for route, view in ROUTES.items():
            self.route(route, responses.METHODS)(partial(self._serve, view))
        self.not_found(lambda error: self._serve(_refuse))

    def answer(self, visit: Visit, event: Event, context: LambdaContext) -> Event:
        event = event | {"path": visit.route}
        self.current_event = APIGatewayProxyEvent(event)
        self.append_context(visit=visit)
        return self.resolve(event, context)

    def _serve(self, view: View) -> Reply:
        visit: Visit = self.context["visit"]
        return responses.finished(_attempt(view, visit), visit)


def _attempt(view: View, visit: Visit) -> Reply:
    if visit.method == "OPTIONS":
        return Response(HTTPStatus.NO_CONTENT.value, body="")
    try:
        return view(visit)
    except Problem as raised:
        problem = raised
    except BadQuery as error:
        problem = Problem(HTTPStatus.BAD_REQUEST, error.code, str(error))
    except IndexDown as error:
        _log.warning("%s", error)
        problem = problems.index_down()
    except Exception:
        _log.exception("Cannot answer %r", visit.route)
        problem = problems.internal()
    failure = Failure(error=Cause(code=problem.code, message=str(problem)))
    return responses.json(failure, status=problem.status)


def _refuse(visit: Visit) -> Reply:
    raise problems.read_only() if visit.route in ROUTES else problems.not_found()


resolver = _Resolver()
