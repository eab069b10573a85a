"""The JSON API."""

from http import HTTPStatus
from typing import Literal

from pydantic import BaseModel, Field

from otsing.catalogue import browse
from otsing.search import request, searcher, suggestions
from otsing.search.limits import MAX_CHARACTERS
from otsing.web import problems, responses, servers
from otsing.web.problems import Problem
from otsing.web.responses import Reply
from otsing.web.visit import Visit

_SUGGESTION_SECONDS = 3600
_LIST_SECONDS = 60


class Typed(BaseModel):
    q: str = Field(default="", max_length=MAX_CHARACTERS, description="What has been typed so far.")


class Suggestions(BaseModel):
    query: str
    suggestions: list[str] = Field(description="Whole queries, the likeliest first.")


class Shelf(BaseModel):
    category: str = Field(
        default="", max_length=1000, description="A path such as Ehitus/Katused; else the top."
    )
    page: int = Field(default=1, ge=1, le=10_000, description="The page of entries, from 1.")
    size: int = Field(default=50, ge=1, le=100, description="Entries on a page.")


class Health(BaseModel):
    status: Literal["ok"]


def search(visit: Visit) -> Reply:
    """Search the pages and the catalogue."""
    asked = request.read(visit.parameters, visit.settings)
    return responses.json(searcher.search(visit.index, asked))


def suggest(visit: Visit) -> Reply:
    """Complete a query from the index's own words."""
    text = visit.read(Typed).q
    found = suggestions.suggest(visit.index, text) if text else []
    return responses.json(Suggestions(query=text, suggestions=found), keep=_SUGGESTION_SECONDS)


def catalogue(visit: Visit) -> Reply:
    """Browse one category of the catalogue."""
    return responses.json(chosen_category(visit), keep=_LIST_SECONDS)


def chosen_category(visit: Visit) -> browse.Category:
    shelf = visit.read(Shelf)
    category = browse.category(visit.index, shelf.category, shelf.page, shelf.size)
    if not category:
        raise Problem(HTTPStatus.NOT_FOUND, "no_category", "The catalogue has no such category.")
    return category


def server_list(visit: Visit) -> Reply:
    """List the servers that gave pages."""
    found = servers.listed(visit.index, visit.read(servers.Choice))
    return responses.json(found, keep=_LIST_SECONDS)


def health(visit: Visit) -> Reply:
    """Check that searches can be answered."""
    if not visit.index.healthy():
        raise problems.index_down()
    return responses.json(Health(status="ok"))
