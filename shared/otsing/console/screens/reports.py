"""The lists behind the figures: URLs and broken links, each as a page or a CSV file."""

from dataclasses import asdict, fields

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from otsing.admin import reports
from otsing.admin.reports import ReportedState, ReportedUrl
from otsing.admin.roles import Role
from otsing.admin.tables import one_link_a_row
from otsing.console import access, downloads, visibility
from otsing.console.context import installation
from otsing.console.paging import page_of

blueprint = Blueprint("reports", __name__)


@blueprint.get("/urls")
def urls() -> ResponseReturnValue:
    host, cause = request.args.get("host"), request.args.get("cause")
    state = request.args.get("state", type=ReportedState)
    every = reports.urls(installation(), host=host, cause=cause, state=state)
    found = visibility.rows(every, lambda each: each.url)
    if request.args.get("format") == "csv":
        return downloads.report("urls", map(vars, found), [x.name for x in fields(ReportedUrl)])
    return render_template("urls.html", host=host, cause=cause, state=state, urls=page_of(found))


@blueprint.get("/broken-links")
def broken_links() -> ResponseReturnValue:
    host = request.args.get("host")
    every = reports.broken_links(installation(), host=host)
    found = visibility.broken_links(every)
    if request.args.get("format") == "csv":
        rows = one_link_a_row(map(asdict, found))
        return downloads.report("broken-links", rows, ["url", "cause", "linked_from", "link_text"])
    total = len(every) if access.has(Role.ADMIN) else None  # it counts hidden pages' links too
    return render_template("broken_links.html", host=host, total=total, links=page_of(found))
