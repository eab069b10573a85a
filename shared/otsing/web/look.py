"""The operator's own logo, colour and style sheet."""

from collections.abc import Sequence
from typing import NamedTuple

from otsing.storage import site_files
from otsing.web import assets, colours, errors, responses
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse

# An SVG that is opened by itself is a document of this origin, and could run scripts.
_FILE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


class Look(NamedTuple):
    """Links, each with the version of what it leads to."""

    logo: str
    logo_type: str
    stylesheets: Sequence[str]  # the operator's comes last, so that its rules win


def of(request: HttpRequest) -> Look:
    site, link = request.settings.site, request.link
    sheets = [link("site.css", v=assets.version("site.css"))]
    if site.colour:
        sheets.append(link("colour.css", v=site.colour[1:]))
    if sheet := site_files.describe(request.rows, site.stylesheet):
        sheets.append(link("custom.css", v=sheet.version))
    if image := site_files.describe(request.rows, site.logo):
        return Look(link("logo", v=image.version), image.media_type, sheets)
    return Look(link("icon.svg", v=assets.version("icon.svg")), "image/svg+xml", sheets)


def logo(request: HttpRequest) -> HttpResponse:
    return _stored(request, request.settings.site.logo)


def stylesheet(request: HttpRequest) -> HttpResponse:
    return _stored(request, request.settings.site.stylesheet)


def colour(request: HttpRequest) -> HttpResponse:
    if not (chosen := request.settings.site.colour):
        raise errors.not_found()
    max_age = assets.max_age(request, chosen[1:])
    return responses.text(colours.stylesheet(chosen), "text/css", max_age=max_age)


def _stored(request: HttpRequest, path: str) -> HttpResponse:
    file = site_files.describe(request.rows, path)
    if not file or (content := site_files.read(request.bucket, path)) is None:
        raise errors.not_found()
    is_text = file.media_type == "text/css"
    response = responses.text(
        content.decode() if is_text else content,
        file.media_type,
        max_age=assets.max_age(request, file.version),
    )
    response.headers["Content-Security-Policy"] = _FILE_POLICY
    return response
