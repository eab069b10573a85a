"""The two routes, and errors in Google's shape."""

from dataclasses import replace
from datetime import UTC, datetime
from http import HTTPStatus
from urllib.parse import parse_qsl

from otsing.search.answer import Answer
from otsing.search.limits import BadQuery, Fault
from otsing.web import errors, responses, visitor
from otsing.web.customsearch import partial, resources
from otsing.web.customsearch.parameters import Call, read_call
from otsing.web.errors import HttpError
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse
from otsing.web.routes import Route, RouteGroup

_STATUS_AND_REASON = {
    HTTPStatus.BAD_REQUEST: ("INVALID_ARGUMENT", "badRequest"),
    HTTPStatus.UNAUTHORIZED: ("UNAUTHENTICATED", "authError"),
    HTTPStatus.NOT_FOUND: ("NOT_FOUND", "notFound"),
    HTTPStatus.METHOD_NOT_ALLOWED: ("UNIMPLEMENTED", "httpMethodNotAllowed"),
    HTTPStatus.SERVICE_UNAVAILABLE: ("UNAVAILABLE", "backendError"),
}


def search(request: HttpRequest) -> HttpResponse:
    if request.method == "POST" or request.body:
        request = _as_get(request)
    call = read_call(request.parameters, request.settings, datetime.now(UTC).date())
    wanted = partial.paths(request.text("fields") or "*", resources.KEYS)
    found = resources.search(request, call, _answer(request, call))
    response = responses.json(partial.select(found, wanted) or {})
    if request.body:  # which a cache would not look at
        response.headers["Cache-Control"] = "no-store"
    return response


def show_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    status, reason = _STATUS_AND_REASON.get(error.status, ("INTERNAL", "internalError"))
    body = {
        "code": error.status.value,
        "message": str(error),
        "errors": [{"message": str(error), "domain": "global", "reason": reason}],
        "status": status,
    }
    return responses.json({"error": body}, status=error.status)


def _as_get(request: HttpRequest) -> HttpRequest:
    """Google's Python client sends a GET whose address would be too long as a POST.

    API Gateway applies the override itself, and passes on a GET with a body.
    """
    override = request.headers.get("x-http-method-override", "").upper()
    if request.method == "POST" and override != "GET":
        raise errors.wrong_method("GET")
    sent = dict(parse_qsl(request.body.decode(errors="replace")))
    return replace(request, method="GET", parameters={**request.parameters, **sent})


def _answer(request: HttpRequest, call: Call) -> Answer:
    if call.skipped:  # a later page, though it is asked for as a first one
        request = replace(request, parameters={**request.parameters, "record": "false"})
    try:
        return visitor.search(request, call.request)
    except BadQuery as error:
        if error.code not in (Fault.EMPTY_QUERY, Fault.ONLY_EXCLUDES):
            raise
    # Callers pass on whatever a visitor typed, and for "???" Google finds nothing, with no error.
    return Answer(
        query=call.request.q,
        parsed="",
        total=0,
        page=1,
        pages=0,
        took_ms=0,
        notices=[],
        suggestion=None,
        results=[],
    )


_ROUTE = Route(search, methods=("GET", "HEAD", "POST"))
GROUP = RouteGroup(
    {"/customsearch/v1": _ROUTE, "/customsearch/v1/siterestrict": _ROUTE},
    show_error,
    cors=True,
    cors_headers=("X-Goog-Api-Key", "X-Goog-Api-Client"),
)
