"""What browsers and robots look for."""

from otsing.web import responses
from otsing.web.rendering import fill
from otsing.web.responses import Reply
from otsing.web.visit import Visit

_CLOSED_TO_ROBOTS = ("?", "advanced?", "servers?", "cache", "api/")
_DAY = 86_400


def robots(visit: Visit) -> Reply:
    rules = "".join(f"Disallow: {visit.prefix}/{path}\n" for path in _CLOSED_TO_ROBOTS)
    return responses.text(f"User-agent: *\n{rules}", "text/plain", keep=_DAY)


def opensearch(visit: Visit) -> Reply:
    return responses.text(fill(visit, "opensearch.xml"), "application/opensearchdescription+xml")
