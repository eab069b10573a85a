"""The advanced search form: filled from a query, checked, and turned into a query again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from otsing.analysis.languages import LANGUAGES
from otsing.model.document import FILETYPES
from otsing.model.errors import IndexDown
from otsing.search.limits import BadQuery
from otsing.search.ranking.matching import filtering
from otsing.search.request import Match, Model, Request
from otsing.search.syntax import builder, tree
from otsing.search.syntax.parser import parse
from otsing.search.syntax.printer import as_typed
from otsing.web import responses
from otsing.web.rendering import render
from otsing.web.request import HttpRequest
from otsing.web.responses import HttpResponse

# The parameters of a search that the form has no box for, and passes on as they came.
_PASSED_ON = tuple(name for name in Request.model_fields if name not in ("q", "page", "match"))
_MAX_SITES_CHECKED = 20


@dataclass(frozen=True)
class Hint:
    """Why a form can find nothing, shown under the box that is to be changed."""

    box: str
    text: str  # its key in the [advanced] table of the site's texts
    values: Mapping[str, str] = field(default_factory=dict)


def show(request: HttpRequest) -> HttpResponse:
    form = {box: request.text(box) for box in builder.BOXES}
    if is_from_search := bool(request.text("q")) and not any(form.values()):
        form |= builder.boxes(request.text("q"))
    options = {name: request.text(name) for name in _PASSED_ON if request.text(name)}
    options["match"] = Match.ALL  # "all" and "exact" leave no word to be corrected or dropped
    query, fault, hint = "", None, None
    try:
        hint = _check_sites(request, form)
        if query := builder.build(form):
            hint = hint or _hint(parse(query), form, options)
    except BadQuery as error:
        fault = error
    if query and request.text("go") and not (fault or hint):
        return responses.redirect(request.link(q=query, **options))
    return render(
        request,
        "advanced.html",
        status=HTTPStatus.BAD_REQUEST if fault and not is_from_search else HTTPStatus.OK,
        form=form,
        options=options,
        query=query,
        fault=fault,
        hint=hint,
        page_languages=LANGUAGES,
        filetypes=FILETYPES,
    )


def _hint(node: tree.Node, form: Mapping[str, str], options: Mapping[str, str]) -> Hint | None:
    if not any(wanted for _, wanted in tree.leaves(node)) and options.get("model") != Model.BOOLEAN:
        return Hint("all", "only_excludes")
    match builder.filters_in(form, "after"), builder.filters_in(form, "before"):
        case [tree.PublishedAfter(first)], [tree.PublishedBefore(last)] if last <= first:
            return Hint("before", "dates_reversed")
    return None


def _check_sites(request: HttpRequest, form: dict[str, str]) -> Hint | None:
    """Takes "www." off each site of the form that has pages only without it.

    Returns a hint if none of the sites has a page.
    """
    typed = [each for each in builder.filters_in(form, "site") if isinstance(each, tree.Site)]
    if not 0 < len(typed) <= _MAX_SITES_CHECKED:
        return None
    bare = [replace(each, domain=each.domain.removeprefix("www.")) for each in typed]
    one_page = {"size": 0, "terminate_after": 1}
    questions = [{"query": filtering(each), **one_page} for each in typed + bare]
    try:  # a site may be in the catalogue alone
        answers = request.index.msearch([(request.index.both, question) for question in questions])
    except IndexDown:  # the results page will say so
        return None
    found = zip(typed + bare, answers, strict=True)
    known = {site for site, answer in found if answer["hits"]["total"]["value"]}
    if not known:
        return Hint("site", "unknown_site", {"site": form["site"]})
    sites = [b if a not in known and b in known else a for a, b in zip(typed, bare, strict=True)]
    if sites != typed:
        form["site"] = ", ".join(as_typed(each).removeprefix("site:") for each in sites)
    return None
