"""Pages for the parsers, made in one line."""

from otsing.model.page import Page
from otsing.parse.registry import parse

URL = "http://a.test/dir/page"
PROSE = "Roofs of sheet metal last for decades, if they are painted and their seams are tight. "


def fetched(body, content_type="text/html", url=URL, **headers):
    """Write `x_robots_tag` for the header X-Robots-Tag."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if content_type:
        headers["content-type"] = content_type
    body = body.encode() if isinstance(body, str) else body
    return Page(url, body, headers, fetched_at=1_800_000_000)


def parsed(*arguments, **headers):
    return parse(fetched(*arguments, **headers)).for_robot("OtsingBot")


def targets(*arguments, **headers):
    return [link.url for link in parsed(*arguments, **headers).links]
