"""API Gateway's part on one machine: HTTP requests become events for the functions."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from http import HTTPStatus
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from otsing.web import events
from otsing.web.events import Event
from otsing_local.server import hosting, listen

Function = Callable[[Event], Event]

STARTING: Event = {
    "statusCode": HTTPStatus.SERVICE_UNAVAILABLE,
    "multiValueHeaders": {
        "Content-Type": ["text/plain; charset=utf-8"],
        "Cache-Control": ["no-store"],
        "Retry-After": ["1"],
        "Refresh": ["1"],
    },
    "body": "Otsing is starting. This page loads again by itself.\n",
}


@contextmanager
def fronting(function: Function, host: str, port: int, *, stage: str = "") -> Iterator[str]:
    """Pass requests to `function` until the block ends. Yields the address."""
    with hosting(relaying(function, stage), listen(host, port)) as address:
        yield address + (f"/{stage}" if stage else "")


def function_for(event: Event) -> str:
    """The name of the function that the template gives this path to."""
    return "indexnow" if event["path"] == "/indexnow" else "search"


def relaying(function: Function, stage: str = "") -> WSGIApplication:
    return partial(_relay, function, stage)


def _relay(
    function: Function, stage: str, environ: WSGIEnvironment, start_response: StartResponse
) -> Iterable[bytes]:
    path, prefix = _text(environ["PATH_INFO"]), f"/{stage}" if stage else ""
    if not f"{path}/".startswith(f"{prefix}/"):
        start_response("403 Forbidden", [])  # as API Gateway answers outside its stages
        return []
    repeated = parse_qs(_text(environ["QUERY_STRING"]), keep_blank_values=True)
    parameters = {name: values[-1] for name, values in repeated.items()}
    headers = {
        name.removeprefix("HTTP_").replace("_", "-").lower(): value
        for name, value in environ.items()
        if name.startswith("HTTP_")
    }
    event = events.get(path.removeprefix(prefix) or "/", parameters, headers, stage)
    event = events.with_body(event, environ["REQUEST_METHOD"], environ["wsgi.input"].read())
    event["multiValueQueryStringParameters"] = repeated or None
    event["requestContext"] |= {"path": path, "identity": {"sourceIp": environ["REMOTE_ADDR"]}}

    answer = function(event)
    status = HTTPStatus(answer["statusCode"])
    listed = answer.get("multiValueHeaders", {}).items()
    sent = [*answer.get("headers", {}).items(), *((x, y) for x, values in listed for y in values)]
    start_response(f"{status.value} {status.phrase}", sent)
    return [events.body_of(answer)]


def _text(wsgi_string: str) -> str:
    """WSGI hands over bytes as Latin-1 (PEP 3333)."""
    return wsgi_string.encode("latin-1").decode(errors="replace")
