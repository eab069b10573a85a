"""From a template and its values to an answer, in the visitor's language."""

from functools import cache
from http import HTTPStatus

from jinja2 import Environment, PackageLoader, StrictUndefined

from otsing.web import assets, display, responses, wording
from otsing.web.responses import Reply
from otsing.web.visit import Visit

# Nothing from another host, and no script or style but the site's own files.
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; connect-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
_COOKIE_SECONDS = 365 * 86_400


def render(visit: Visit, template: str, *, status: int = HTTPStatus.OK, **values: object) -> Reply:
    language = wording.choose(visit)
    body = fill(visit, template, t=wording.in_language(language), **values)
    reply = responses.text(body, "text/html", status=status)
    reply.headers.update(
        {
            "Content-Language": language,
            "Content-Security-Policy": _POLICY,
            "Referrer-Policy": "strict-origin",  # a site that was found does not learn the query
            "Vary": "Accept-Language, Cookie",
        }
    )
    if visit.text(wording.SWITCH) == language:
        cookie = f"{wording.SWITCH}={language}; Max-Age={_COOKIE_SECONDS}; Path=/; SameSite=Lax"
        reply.headers["Set-Cookie"] = cookie
    return reply


def fill(visit: Visit, template: str, **values: object) -> str:
    common = {"visit": visit, "link": visit.link, "name": visit.settings.site.name}
    return _templates().get_template(template).render(common | values)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("otsing.web"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(marked=display.marked, address=display.address, host=display.host)
    environment.globals.update(
        languages=wording.LANGUAGES, page_numbers=display.page_numbers, version=assets.version
    )
    return environment
