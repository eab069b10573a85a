"""The search box for other sites: its script, the routes that it needs, and a page to try it on."""

from functools import cache
from importlib.resources import files

from pydantic_core import to_json

from otsing.web import endpoints, recording, responses
from otsing.web.languages import LANGUAGES
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse
from otsing.web.routes import Route, RouteGroup

_SCRIPTS = (
    "wording.js",
    "client.js",
    "nodes.js",
    "results.js",
    "menus.js",
    "view.js",
    "element.js",
)
_MAX_AGE = 3600  # its address is in other people's pages, and so cannot carry a version
# What a host page needs to allow, and no more.
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self';"
    " img-src 'self'{pictures}; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
_CODE = """\
<script src="{home}widget.js" defer></script>
<otsing-search>
  <form action="{home}">
    <input type="search" name="q" aria-label="Search"> <button>Search</button>
  </form>
</otsing-search>"""
# The box's names for its texts, which its `texts` property also takes. Those of [widget] and
# [fields] that are not listed here keep their own names.
_TEXTS: dict[str, str | tuple[str, ...]] = {
    "search": "box.search",
    "suggestions": "box.suggestions",
    "total": "results.total",
    "over": "results.over",
    "limited": "results.limited",
    "unlimit": "results.show_all",
    "missing": "results.missing",
    "editions": "results.editions",
    "empty": "empty.heading",
    "unfilter": "empty.no_fields",
    "previous": "pager.previous",
    "next": "pager.next",
    "retry": "frame.again",
    "section": ("facets.section", "widget.any_section"),
    "site": ("facets.site", "widget.any_site"),
    "language": ("facets.language", "widget.any_language"),
    "filetype": ("facets.filetype", "widget.any_filetype"),
    "sort": ("widget.order", "widget.best_first", "widget.newest_first"),
    "keys": ("widget.to_move", "widget.to_open", "widget.to_close"),
}


def embed_code(home: str) -> str:
    """For an operator's pages. Its form is what visitors get if the script cannot be loaded."""
    return _CODE.format(home=home)


def script(request: HttpRequest) -> HttpResponse:
    return _for_any_origin(responses.text(_bundle(), "text/javascript", max_age=_MAX_AGE))


def texts(request: HttpRequest) -> HttpResponse:
    """The script has the English ones, and fetches another language's when a page is in it."""
    code = request.route.rpartition("/")[2].removesuffix(".json")
    return _for_any_origin(responses.json(_texts(code), max_age=_MAX_AGE))


def origin(request: HttpRequest) -> HttpResponse:
    """Lets the box tell an origin that is not allowed from a service that is down."""
    is_allowed = bool(request.allowed_origin) or "origin" not in request.headers
    return _for_any_origin(responses.json({"allowed": is_allowed}))


def page(request: HttpRequest) -> HttpResponse:
    from otsing.web.rendering import fill, pictures_from  # the other routes need no templates

    fields = request.settings.fields.items()
    html = fill(
        request,
        "widget.html",
        code=embed_code(request.home),
        keyword=next((name for name, field in fields if field.type == "keyword"), None),
        date=next((name for name, field in fields if field.type == "date"), None),
    )
    policy = _POLICY.format(pictures=pictures_from(request))
    response = responses.text(html, "text/html")
    response.headers.update({"Content-Security-Policy": policy, "X-Robots-Tag": "noindex"})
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
    from rcssmin import cssmin  # only this route needs them
    from rjsmin import jsmin

    data = {
        "STYLE": cssmin(_source("style.css")),
        "LANGUAGES": [*LANGUAGES],
        "TEXTS": {"en": _texts("en")},
    }
    constants = (f"const {name} = {to_json(value).decode()};" for name, value in data.items())
    scripts = (jsmin(_source(name)) for name in _SCRIPTS)
    return "\n".join(['(() => {\n"use strict";', *constants, *scripts, "})();\n"])


@cache
def _texts(code: str) -> dict[str, object]:
    from otsing.web import i18n  # the other routes need no locales

    rest = dict(i18n.texts(code))
    named: dict[str, object] = {
        name: rest.pop(keys) if isinstance(keys, str) else [*map(rest.pop, keys)]
        for name, keys in _TEXTS.items()
    }
    own = (key for key in rest if key.startswith(("widget.", "fields.", "notices.", "errors.")))
    return named | {key.removeprefix("widget.").removeprefix("fields."): rest[key] for key in own}


def _source(name: str) -> str:
    return files("otsing.web").joinpath("static", "widget", name).read_text("utf-8")


GROUP = RouteGroup(
    {
        "/widget": Route(page),
        "/widget.css": Route(page_style, is_static=True),
        "/widget.js": Route(script, is_static=True),
        **{f"/widget/texts/{code}.json": Route(texts, is_static=True) for code in LANGUAGES},
        "/api/origin": Route(origin),
        "/api/opened": Route(recording.opened),
    },
    endpoints.show_error,
    cors=True,
)
