"""The JSON API."""

from typing import Literal

from pydantic import BaseModel

from otsing.querying import request, searcher
from otsing.site import problems, responses
from otsing.site.responses import Reply
from otsing.site.visit import Visit


class Health(BaseModel):
    status: Literal["ok"]


def search(visit: Visit) -> Reply:
    asked = request.read(visit.parameters, visit.settings)
    return responses.json(searcher.search(visit.services.index, asked))


def health(visit: Visit) -> Reply:
    if not visit.services.index.healthy():
        raise problems.index_down()
    return responses.json(Health(status="ok"))
