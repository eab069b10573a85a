"""Searches: what visitors look for, and mending what they do not find."""

import json
from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from otsing.admin import pages, reports, settings, trial_search
from otsing.console import downloads
from otsing.console.context import (
    PAGE_SIZE,
    author,
    changed,
    edit_list,
    go,
    installation,
    refusal_told,
)
from otsing.model.errors import OtsingError

blueprint = Blueprint("searches", __name__)

_PERIODS = (1, 7, 30, 90)  # days
_RESULTS = 5
_COLUMNS = {
    "searches": ("query", "count", "opened", "place"),
    "no-results": ("query", "count", "auto", "searched_for", "results"),
}


@blueprint.get("/searches")
def show() -> str:
    days, saved = _days(), settings.saved(installation())
    mended = {x.casefold(): "Has a synonym" for group in saved.search.synonyms for x in group}
    mended |= {x.casefold(): "Has a pin" for pin in saved.search.pins for x in pin.queries}
    return render_template(
        "searches.html",
        days=days,
        periods=_PERIODS,
        failed=reports.no_results(installation(), days=days, limit=PAGE_SIZE),
        top=reports.searches(installation(), days=days, limit=PAGE_SIZE),
        mended=mended,
        is_recording=saved.analytics.keep_days > 0,
    )


@blueprint.get("/searches/<any(searches, 'no-results'):name>.csv")
def download(name: str) -> ResponseReturnValue:
    report = reports.searches if name == "searches" else reports.no_results
    found = report(installation(), days=_days())
    return downloads.report(name, map(vars, found), _COLUMNS[name])


@blueprint.get("/searches/query")
def query() -> ResponseReturnValue:
    if not (text := " ".join(request.values.get("q", "").split())):
        return go(".show")
    curated = settings.saved(installation()).search
    values: dict[str, Any] = {
        "synonyms": [group for group in curated.synonyms if _is_among(text, group)],
        "pins": [pin for pin in curated.pins if _is_among(text, pin.queries)],
    }
    with refusal_told():
        values["answer"] = trial_search.search(installation(), text, _RESULTS)
        if words := request.args.get("find", "").strip():
            values["candidates"] = trial_search.search(installation(), words, _RESULTS)
    return render_template("query.html", query=text, is_semantic=curated.semantic, **values)


@blueprint.post("/searches/synonym")
def add_synonym() -> ResponseReturnValue:
    text, synonym = request.form["q"], request.form["synonym"].strip()
    with refusal_told():
        if _is_among(text, (synonym,)):
            raise OtsingError("A synonym is another word for the same thing; type the pages' word.")
        if settings.add(installation(), "search.synonyms", [text, synonym], author()):
            changed(f"Made “{synonym}” a synonym of “{text}”")
        return go(".query", q=text)
    return query()


@blueprint.post("/searches/pin")
def pin() -> ResponseReturnValue:
    text = request.form["q"]
    with refusal_told():
        page = pages.look_up(installation(), request.form["url"])
        if not page.is_known:
            raise OtsingError(f"The robot does not know {page.url}, so it would not be shown.")
        if settings.add(
            installation(), "search.pins", {"queries": [text], "url": page.url}, author()
        ):
            changed(f"Pinned {page.url} to “{text}”")
        return go(".query", q=text)
    return query()


@blueprint.post("/searches/<any(synonyms, pins):kind>/remove")
def remove(kind: str) -> ResponseReturnValue:
    """The form names the item as JSON."""
    item = request.form.get("item", type=json.loads)
    if edit_list(f"search.{kind}", lambda old: [each for each in old if each != item]):
        changed(f"Removed from the {kind}: {json.dumps(item, ensure_ascii=False)}")
    return go(".query", q=request.form["q"])


def _days() -> int:
    days = request.args.get("days", type=int)
    return days if days in _PERIODS else 30


def _is_among(text: str, phrases: tuple[str, ...]) -> bool:
    return text.casefold() in map(str.casefold, phrases)
