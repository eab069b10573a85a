"""The API's routes and their OpenAPI document, made from the models that the views really use."""

from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, TypeAdapter

from otsing.catalogue.browse import Category
from otsing.querying.answer import Answer
from otsing.querying.request import Request
from otsing.settings import Settings
from otsing.site import api, responses, servers
from otsing.site.problems import Cause, Failure, Problem
from otsing.site.responses import Reply, View
from otsing.site.visit import Visit

VERSION = "1"  # of the interface; it changes only when a client could break
_FAILURES = {
    HTTPStatus.BAD_REQUEST: "A parameter is wrong, or the query has nothing to look for.",
    HTTPStatus.NOT_FOUND: "There is no such category.",
    HTTPStatus.SERVICE_UNAVAILABLE: "The index is down. Try again after Retry-After.",
}


@dataclass(frozen=True)
class Endpoint:
    view: View
    parameters: type[BaseModel] | None
    answer: type
    failures: tuple[HTTPStatus, ...] = (HTTPStatus.BAD_REQUEST,)


_ENDPOINTS = {
    "/api/search": Endpoint(api.search, Request, Answer),
    "/api/suggest": Endpoint(api.suggest, api.Typed, api.Suggestions),
    "/api/catalogue": Endpoint(
        api.catalogue, api.Shelf, Category, (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND)
    ),
    "/api/servers": Endpoint(api.server_list, servers.Choice, servers.Servers),
    "/health": Endpoint(api.health, None, api.Health, ()),
}


def openapi(visit: Visit) -> Reply:
    answers = [Failure, *(endpoint.answer for endpoint in _ENDPOINTS.values())]
    _, definitions = TypeAdapter.json_schemas(
        [(kind, "serialization", TypeAdapter(kind)) for kind in answers],
        ref_template=_reference("{model}"),
    )
    paths = {route: {"get": _operation(each, visit.settings)} for route, each in _ENDPOINTS.items()}
    document = {
        "openapi": "3.1.0",
        "info": {"title": visit.settings.site.name, "version": VERSION},
        "servers": [{"url": visit.home.removesuffix("/")}],
        "paths": paths,
        "components": {"schemas": definitions["$defs"]},
    }
    return responses.json(document)


def problem(visit: Visit, problem: Problem) -> Reply:
    failure = Failure(error=Cause(code=problem.code, message=str(problem)))
    return responses.json(failure, status=problem.status)


ROUTES = {route: each.view for route, each in _ENDPOINTS.items()} | {"/openapi.json": openapi}


def _operation(endpoint: Endpoint, settings: Settings) -> dict[str, Any]:
    failures = (*endpoint.failures, HTTPStatus.SERVICE_UNAVAILABLE)
    live_defaults = {"per_site": settings.search.per_site}
    return {
        "operationId": endpoint.view.__name__,
        "summary": endpoint.view.__doc__,
        "parameters": _parameters(endpoint.parameters, live_defaults),
        "responses": {"200": _response("The answer.", endpoint.answer)}
        | {str(status.value): _response(_FAILURES[status], Failure) for status in failures},
    }


def _parameters(model: type[BaseModel] | None, defaults: Mapping[str, int]) -> list[dict[str, Any]]:
    if not model:
        return []
    whole, parameters = model.model_json_schema(), []
    for name, schema in whole["properties"].items():
        # A query string has no null, so "X or None" is an X that may be left out.
        schema |= schema.pop("anyOf", [{}])[0]
        schema |= whole["$defs"][schema.pop("$ref").rpartition("/")[2]] if "$ref" in schema else {}
        schema["default"] = defaults.get(name, schema.get("default"))
        parameters.append(
            {
                "name": name,
                "in": "query",
                "required": name in whole.get("required", ()),
                "description": model.model_fields[name].description,
                "schema": {
                    key: value
                    for key, value in schema.items()
                    if key not in ("title", "description") and value is not None
                },
            }
        )
    return parameters


def _response(description: str, kind: type) -> dict[str, Any]:
    schema = {"$ref": _reference(kind.__name__)}
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _reference(name: str) -> str:
    return f"#/components/schemas/{name}"
