"""The advanced search form."""

from http import HTTPStatus

from otsing.analysis.languages import LANGUAGES
from otsing.search.limits import BadQuery
from otsing.search.syntax import builder
from otsing.web import responses
from otsing.web.rendering import render
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse


def show(request: HttpRequest) -> HttpResponse:
    query, fault = "", None
    try:
        query = builder.build(request.parameters)
    except BadQuery as error:
        fault = error
    if query and request.text("go"):
        return responses.redirect(request.link(q=query))
    status = HTTPStatus.BAD_REQUEST if fault else HTTPStatus.OK
    return render(
        request, "advanced.html", status=status, query=query, fault=fault, page_languages=LANGUAGES
    )
