"""Who changed what."""

from flask import Blueprint, render_template, request

from otsing.admin import audit
from otsing.console.context import PAGE_SIZE, installation

blueprint = Blueprint("log", __name__)


@blueprint.get("/log")
def show() -> str:
    entries, after = audit.latest(installation(), PAGE_SIZE, request.args.get("after", "")[:100])
    return render_template("log.html", entries=entries, after=after)
