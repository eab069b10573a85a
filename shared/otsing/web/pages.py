"""The pages that people see."""

import re
from contextlib import suppress
from http import HTTPStatus

from otsing.analysis.languages import LANGUAGES
from otsing.catalogue import browse
from otsing.model.errors import IndexDown
from otsing.search import request, searcher
from otsing.search.answer import Answer
from otsing.search.limits import BadQuery
from otsing.search.notices import Notice
from otsing.search.request import Model, Request
from otsing.search.syntax import builder
from otsing.web import api, assets, discovery, responses
from otsing.web.examples import EXAMPLES
from otsing.web.problems import Problem
from otsing.web.recovery_links import ways_on
from otsing.web.rendering import render
from otsing.web.responses import Reply, View
from otsing.web.servers import Choice, listed
from otsing.web.visit import Visit


def front_or_results(visit: Visit) -> Reply:
    return _results(visit) if visit.text("q") else _front(visit)


def _front(visit: Visit) -> Reply:
    indexed, top = None, None
    with suppress(IndexDown):  # the box is what matters here
        indexed, top = visit.index.count(), browse.category(visit.index, size=1)
    return render(visit, "front.html", indexed=indexed, top=top)


def _results(visit: Visit) -> Reply:
    asked = request.read(visit.parameters, visit.settings)
    answer = searcher.search(visit.index, asked)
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
    return render(visit, "servers.html", listed=listed(visit.index, visit.read(Choice)))


def help(visit: Visit) -> Reply:
    return render(visit, "help.html", examples=EXAMPLES, models=Model)


def robot(visit: Visit) -> Reply:
    contact = visit.settings.robot.contact.strip()
    if re.fullmatch(r"[^\s:@]+@[^\s:@]+", contact):
        contact = f"mailto:{contact}"
    is_link = re.fullmatch(r"(https?://|mailto:)\S+", contact)
    return render(visit, "robot.html", contact_link=contact if is_link else None)


def cached_copy(visit: Visit) -> Reply:
    from otsing.web import cache  # only this page needs the parsers and the sanitiser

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
