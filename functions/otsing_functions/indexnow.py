"""Answers /indexnow. It is apart from the search function, which may not write."""

from base64 import b64decode
from http import HTTPStatus

from otsing.connections import Connections
from otsing.frontier import announcements
from otsing.model.indexnow import Announcement, BadAnnouncement
from otsing_functions.binding import Event, Function, lambda_handler

_MESSAGES = {
    HTTPStatus.OK: "Received.",
    HTTPStatus.ACCEPTED: "Received. The key is still to be checked.",
    HTTPStatus.FORBIDDEN: "The key was not found in its file.",
    HTTPStatus.TOO_MANY_REQUESTS: "Too much is waiting for this host; try again in ten minutes.",
}


def bind(connections: Connections) -> Function:
    def run(event: Event, seconds: float) -> Event:
        try:
            announcement = _announcement(event)
        except BadAnnouncement as fault:
            return _response(fault.status, str(fault))
        status = announcements.receive(connections.rows, announcement, connections.clock.now())
        return _response(status, _MESSAGES[status])

    return run


def _announcement(event: Event) -> Announcement:
    if event["httpMethod"] == "GET":
        return Announcement.of_query(event.get("queryStringParameters") or {})
    if event["httpMethod"] != "POST":
        raise BadAnnouncement(HTTPStatus.METHOD_NOT_ALLOWED, "Use GET or POST.")
    body = event.get("body") or ""
    is_encoded = event.get("isBase64Encoded")
    return Announcement.of_json(b64decode(body) if is_encoded else body.encode(errors="replace"))


def _response(status: HTTPStatus, message: str) -> Event:
    headers = {"Content-Type": "text/plain; charset=utf-8", "Cache-Control": "no-store"}
    if status is HTTPStatus.TOO_MANY_REQUESTS:
        headers["Retry-After"] = str(announcements.TRYING_SECONDS)
    elif status is HTTPStatus.METHOD_NOT_ALLOWED:
        headers["Allow"] = "GET, POST"
    return {"statusCode": int(status), "headers": headers, "body": f"{message}\n"}


handler = lambda_handler(bind)
