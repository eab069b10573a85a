"""The pages that people see."""

import re
from contextlib import suppress

from otsing.catalogue import browse
from otsing.model.errors import IndexDown
from otsing.search import searcher
from otsing.search.answer import Answer, Notice
from otsing.search.request import Model, Request
from otsing.search.request import read as read_search
from otsing.web import advanced, api, assets, responses
from otsing.web.errors import HttpError
from otsing.web.recovery_links import recovery_links
from otsing.web.rendering import fill, render
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse, View
from otsing.web.servers import ServerListParameters, listed

_CLOSED_TO_ROBOTS = ("?", "advanced?", "servers?", "cache", "api/")
_DAY = 86_400

# The help page's examples by group and meaning. Each finds something in the demo.
EXAMPLES = {
    "words": {
        "word": "katus",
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
    },
}


def front_or_results(request: HttpRequest) -> HttpResponse:
    return _results(request) if request.text("q") else _front(request)


def _front(request: HttpRequest) -> HttpResponse:
    indexed, top = None, None
    with suppress(IndexDown):  # the box is what matters here
        indexed, top = request.index.count(), browse.category(request.index, size=1)
    return render(request, "front.html", indexed=indexed, top=top)


def _results(request: HttpRequest) -> HttpResponse:
    search = read_search(request.parameters, request.settings)
    answer = searcher.search(request.index, search, request.settings)
    response = render(
        request,
        "results.html",
        search=search,
        answer=answer,
        models=Model,
        notice_names={notice.value: notice.name.lower() for notice in Notice},
        shows_reading=_says_more(answer.parsed, answer.query),
        collapsed=_is_collapsed(search, answer),
        recovery_links=[] if answer.results else recovery_links(search),
    )
    response.headers["X-Robots-Tag"] = "noindex, nofollow"  # under a stage, robots.txt is not found
    return response


def _says_more(parsed: str, query: str) -> bool:
    return parsed.replace(" AND ", " ").lower().split() != query.lower().split()


def _is_collapsed(search: Request, answer: Answer) -> bool:
    """Whether this is the last page, and the limit per site may have kept results off it."""
    shown = (answer.page - 1) * search.size + len(answer.results)
    limited = search.per_site and any(result.more_from_site for result in answer.results)
    return bool(limited) and answer.page == answer.pages and shown < answer.total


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
    rules = "".join(f"Disallow: {request.prefix}/{path}\n" for path in _CLOSED_TO_ROBOTS)
    return responses.text(f"User-agent: *\n{rules}", "text/plain", keep=_DAY)


def opensearch(request: HttpRequest) -> HttpResponse:
    return responses.text(fill(request, "opensearch.xml"), "application/opensearchdescription+xml")


def cache(request: HttpRequest) -> HttpResponse:
    from otsing.web import cached_copy  # only this page needs the parsers and the sanitiser

    return cached_copy.show(request)


def show_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    return render(request, "error.html", status=error.status, error=error)


ROUTES: dict[str, View] = {
    "/": front_or_results,
    "/advanced": advanced.show,
    "/help": help,
    "/robot": robot,
    "/cache": cache,
    "/catalogue": catalogue,
    "/servers": servers,
    "/robots.txt": robots,
    "/opensearch.xml": opensearch,
    **{f"/{name}": assets.serve for name in assets.ASSETS},
}
