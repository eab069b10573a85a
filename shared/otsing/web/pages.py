"""The pages that people see."""

import re
from contextlib import suppress

from otsing.catalogue import browse
from otsing.model.errors import IndexDown
from otsing.search.request import Model
from otsing.web import advanced, api, assets, responses, results_page
from otsing.web.errors import HttpError
from otsing.web.rendering import fill, render
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse
from otsing.web.routes import Route, RouteGroup
from otsing.web.servers import ServerListParameters, listed

_DISALLOWED = ("?", "advanced?", "servers?", "cache", "api/")
_DAY = 86_400

# The help page's examples by group and meaning. Each finds something in the demo.
EXAMPLES = {
    "words": {
        "word": "katus",
        "question": "how can I renew my books?",
        "all": "plekk katus",
        "phrase": '"plekk katus"',
        "either": "plekk OR kivi",
        "without": "katus -plekk",
        "group": "katus -(plekk OR kivi)",
        "prefix": "kat*",
        "letters": "o~un",
    },
    "places": {
        "intitle": "intitle:katus lumi",
        "allintitle": "allintitle: plekk katus",
        "allintext": "allintext: plekk katus",
        "allinanchor": "allinanchor: puukool",
        "inurl": "inurl:kontakt",
    },
    "filters": {
        "site": "telia site:hot.test",
        "not_site": "telia -site:telia.test",
        "lang": "resep lang:id",
        "filetype": "hinnakiri filetype:pdf",
        "after": "katus after:2020-01-01",
        "published": "library published_after:2019-03-01",
    },
}


def front_or_results(request: HttpRequest) -> HttpResponse:
    return results_page.show(request) if request.text("q") else _front(request)


def _front(request: HttpRequest) -> HttpResponse:
    indexed, top = None, None
    with suppress(IndexDown):  # the front page still shows the search box
        indexed, top = request.index.count(), browse.category(request.index, size=1)
    return render(request, "front.html", indexed=indexed, top=top)


def catalogue(request: HttpRequest) -> HttpResponse:
    return render(request, "catalogue.html", category=api.chosen_category(request))


def servers(request: HttpRequest) -> HttpResponse:
    return render(
        request, "servers.html", listed=listed(request.index, request.read(ServerListParameters))
    )


def help(request: HttpRequest) -> HttpResponse:
    return render(request, "help.html", examples=EXAMPLES, models=Model)


def robot(request: HttpRequest) -> HttpResponse:
    contact = request.settings.robot.contact.strip()
    if re.fullmatch(r"[^\s:@]+@[^\s:@]+", contact):
        contact = f"mailto:{contact}"
    is_link = re.fullmatch(r"(https?://|mailto:)\S+", contact)
    return render(request, "robot.html", contact_link=contact if is_link else None)


def robots(request: HttpRequest) -> HttpResponse:
    rules = "".join(f"Disallow: {request.prefix}/{path}\n" for path in _DISALLOWED)
    return responses.text(f"User-agent: *\n{rules}", "text/plain", max_age=_DAY)


def opensearch(request: HttpRequest) -> HttpResponse:
    return responses.text(fill(request, "opensearch.xml"), "application/opensearchdescription+xml")


def cache(request: HttpRequest) -> HttpResponse:
    from otsing.web import cached_copy  # only this page needs the parsers and the sanitiser

    return cached_copy.show(request)


def show_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    return render(request, "error.html", status=error.status, error=error)


GROUP = RouteGroup(
    {
        "/": Route(front_or_results),
        "/advanced": Route(advanced.show),
        "/help": Route(help),
        "/robot": Route(robot),
        "/cache": Route(cache, part="cache"),
        "/catalogue": Route(catalogue, part="catalogue"),
        "/servers": Route(servers, part="servers"),
        "/robots.txt": Route(robots, is_static=True),
        "/opensearch.xml": Route(opensearch),
        **{f"/{name}": Route(assets.serve, is_static=True) for name in assets.ASSETS},
    },
    show_error,
)
