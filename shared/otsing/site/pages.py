"""The pages that people see."""

import re
from contextlib import suppress
from http import HTTPStatus

from otsing.catalogue import browse
from otsing.errors import IndexDown
from otsing.languages.table import LANGUAGES
from otsing.querying import builder, request, searcher
from otsing.querying.answer import Answer
from otsing.querying.limits import BadQuery
from otsing.querying.notices import Notice
from otsing.querying.request import Model, Request
from otsing.site import api, assets, discovery, responses
from otsing.site.examples import EXAMPLES
from otsing.site.problems import Problem
from otsing.site.rendering import render
from otsing.site.responses import Reply, View
from otsing.site.servers import Choice, listed
from otsing.site.visit import Visit
from otsing.site.ways_on import ways_on


def front_or_results(visit: Visit) -> Reply:
    return _results(visit) if visit.text("q") else _front(visit)


def _front(visit: Visit) -> Reply:
    indexed, top = None, None
    with suppress(IndexDown):  # the box is what matters here
        indexed, top = visit.services.index.count(), browse.category(visit.services.index, size=1)
    return render(visit, "front.html", indexed=indexed, top=top)


def _results(visit: Visit) -> Reply:
    asked = request.read(visit.parameters, visit.settings)
    answer = searcher.search(visit.services.index, asked)
    reply = render(
        visit,
        "results.html",
        request=asked,
        answer=answer,
        models=Model,
        notice_names={notice.value: notice.name.lower() for notice in Notice},
        shows_reading=_says_more(answer.parsed, answer.query),
        folded=_is_folded(asked, answer),
        ways=[] if answer.results else ways_on(asked),
    )
    reply.headers["X-Robots-Tag"] = "noindex, nofollow"  # under a stage, robots.txt is not found
    return reply


def _says_more(parsed: str, query: str) -> bool:
    return parsed.replace(" AND ", " ").lower().split() != query.lower().split()


def _is_folded(asked: Request, answer: Answer) -> bool:
    """Whether this is the last page, and the limit per site may have kept results off it."""
    shown = (answer.page - 1) * asked.size + len(answer.results)
    limited = asked.per_site and any(result.more_from_site for result in answer.results)
    return bool(limited) and answer.page == answer.pages and shown < answer.total


def advanced(visit: Visit) -> Reply:
    query, fault = "", None
    try:
        query = builder.build(visit.parameters)
    except BadQuery as error:
        fault = error
    if query and visit.text("go"):
        return responses.redirect(visit.link(q=query))
    status = HTTPStatus.BAD_REQUEST if fault else HTTPStatus.OK
    return render(
        visit, "advanced.html", status=status, query=query, fault=fault, page_languages=LANGUAGES
    )


def catalogue(visit: Visit) -> Reply:
    return render(visit, "catalogue.html", category=api.chosen_category(visit))


def servers(visit: Visit) -> Reply:
    return render(visit, "servers.html", listed=listed(visit.services.index, visit.read(Choice)))


def help(visit: Visit) -> Reply:
    return render(visit, "help.html", examples=EXAMPLES, models=Model)


def robot(visit: Visit) -> Reply:
    contact = visit.settings.robot.contact.strip()
    if re.fullmatch(r"[^\s:@]+@[^\s:@]+", contact):
        contact = f"mailto:{contact}"
    is_link = re.fullmatch(r"(https?://|mailto:)\S+", contact)
    return render(visit, "robot.html", contact_link=contact if is_link else None)


def cached_copy(visit: Visit) -> Reply:
    from otsing.site import cache  # only this page needs the parsers and the sanitiser

    return cache.show(visit)


def problem(visit: Visit, problem: Problem) -> Reply:
    return render(visit, "problem.html", status=problem.status, problem=problem)


ROUTES: dict[str, View] = {
    "/": front_or_results,
    "/advanced": advanced,
    "/help": help,
    "/robot": robot,
    "/cache": cached_copy,
    "/catalogue": catalogue,
    "/servers": servers,
    "/robots.txt": discovery.robots,
    "/opensearch.xml": discovery.opensearch,
    **{f"/{name}": assets.serve for name in assets.ASSETS},
}
