"""The search box for other sites: its script, the routes that it needs, and a page to try it on."""

import json
from functools import cache
from importlib.resources import files

from otsing.web import endpoints, recording, responses
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse
from otsing.web.routes import Route, RouteGroup

_SCRIPTS = ("texts.js", "client.js", "view.js", "element.js")
_MAX_AGE = 3600  # its address is in other people's pages, and so cannot carry a version
# What a host page needs to allow, and no more.
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
_CODE = """\
<script src="{home}widget.js" defer></script>
<otsing-search>
  <form action="{home}">
    <input type="search" name="q" aria-label="Search">
  </form>
</otsing-search>"""


def script(request: HttpRequest) -> HttpResponse:
    return _for_any_origin(responses.text(_bundle(), "text/javascript", max_age=_MAX_AGE))


def origin(request: HttpRequest) -> HttpResponse:
    """Lets the box tell an origin that is not allowed from a service that is down."""
    is_allowed = bool(request.allowed_origin) or "origin" not in request.headers
    return _for_any_origin(responses.json({"allowed": is_allowed}))


def page(request: HttpRequest) -> HttpResponse:
    from otsing.web.rendering import fill  # the other routes need no templates

    html = fill(request, "widget.html", code=_CODE.format(home=request.home))
    response = responses.text(html, "text/html")
    response.headers.update({"Content-Security-Policy": _POLICY, "X-Robots-Tag": "noindex"})
    return response


def page_style(request: HttpRequest) -> HttpResponse:
    return responses.text(_source("page.css"), "text/css", max_age=_MAX_AGE)


def _for_any_origin(response: HttpResponse) -> HttpResponse:
    response.headers["Access-Control-Allow-Origin"] = "*"
    response.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
    return response


@cache
def _bundle() -> str:
    """One function around all of the files, so that the host page gets no global name."""
    style = f"const STYLE = {json.dumps(_source('style.css'), ensure_ascii=False)};"
    return "\n".join(['(() => {\n"use strict";', style, *map(_source, _SCRIPTS), "})();\n"])


def _source(name: str) -> str:
    return files("otsing.web").joinpath("static", "widget", name).read_text("utf-8")


GROUP = RouteGroup(
    {
        "/widget": Route(page),
        "/widget.css": Route(page_style, is_static=True),
        "/widget.js": Route(script, is_static=True),
        "/api/origin": Route(origin),
        "/api/opened": Route(recording.opened),
    },
    endpoints.show_error,
    cors=True,
)
