"""Catalogue: its entries and categories, and its way in and out as a file."""

import io
import secrets
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from otsing.admin import catalogue
from otsing.console.context import author, change_slowly, console, go, installation, refusal_told
from otsing.console.display import counted
from otsing.console.downloads import attachment
from otsing.console.paging import page_of
from otsing.model.catalogue import Entry
from otsing.model.errors import OtsingError

blueprint = Blueprint("catalogue", __name__)

_FIELDS = ("url", "title", "description", "category")
_MAX_SUGGESTED = 500  # categories


@blueprint.get("/catalogue")
def show() -> str:
    path, words = request.args.get("category", ""), request.args.get("find", "").casefold().split()
    levels = path.split("/") if path else []
    every = catalogue.entries(installation())
    within = [each for each in every if _levels(each)[: len(levels)] == levels]
    below = Counter(name for x in within for name in _levels(x)[len(levels) : len(levels) + 1])
    found = (each for each in within if all(word in _text(each) for word in words))
    return render_template(
        "catalogue.html",
        path=path,
        trail=zip(levels, accumulate(levels, "{}/{}".format), strict=True),
        categories=sorted(below.items(), key=lambda pair: pair[0].casefold()),
        entries=page_of(sorted(found, key=lambda each: each.title.casefold())),
        total=len(within),
    )


@blueprint.get("/catalogue/entry")
def entry() -> str:
    every, url = catalogue.entries(installation()), request.values.get("replacing")
    new = Entry("", category=request.args.get("category", ""))
    shown = next((each for each in every if each.url == url), None) if url else new
    if not shown:
        abort(404, "The catalogue no longer has that entry.")
    return render_template("entry.html", entry=shown, categories=_categories(every))


@blueprint.post("/catalogue/entry")
def save() -> ResponseReturnValue:
    typed, old = Entry(*(request.form[name] for name in _FIELDS)), request.form["replacing"]
    with refusal_told():
        change_slowly(
            f"{'Changed' if old else 'Added'} the catalogue's entry for {typed.url}",
            lambda target: catalogue.save_entry(target, typed, old or None),
        )
        if typed.url != old:
            console().background.crawl()
        return go(".show")
    return entry()


@blueprint.post("/catalogue/entry/remove")
def remove() -> ResponseReturnValue:
    url = request.form["url"]
    action = f"Removed the catalogue's entry for {url}"
    change_slowly(action, lambda target: catalogue.remove_entries(target, [url]))
    return go(".show")


@blueprint.post("/catalogue/category")
def rename_category() -> ResponseReturnValue:
    old, new = request.form["category"], request.form["name"]
    with refusal_told():
        action = f"Renamed the category {old} to {new}"
        change_slowly(action, lambda target: catalogue.rename_category(target, old, new))
        return go(".show")
    return go(".show", category=old)


@blueprint.post("/catalogue/category/remove")
def remove_category() -> ResponseReturnValue:
    path = request.form["category"]
    with refusal_told():
        action = f"Removed the category {path}, with its entries"
        change_slowly(action, lambda target: catalogue.remove_category(target, path))
    return go(".show")


@blueprint.get("/catalogue/problems")
def problems() -> str:
    found = sorted(catalogue.problems(installation()), key=lambda each: not each.cause)
    return render_template("entry_problems.html", problems=page_of(found))


@blueprint.get("/catalogue/export")
def export() -> ResponseReturnValue:
    return attachment("catalogue", io.BytesIO(catalogue.export(installation())))


@blueprint.get("/catalogue/import")
def choose_file() -> str:
    return render_template("import.html")


@blueprint.post("/catalogue/import")
def preview() -> str:
    """The entries wait in memory, one file for each user, until `confirm`."""
    upload, faults = request.files["file"], []
    with refusal_told():
        try:
            encoding = request.form.get("encoding") or None
            file = catalogue.parse(upload.read(), upload.filename or "The file", encoding)
        except catalogue.BadFile as error:
            faults = list(error.faults)
            raise
        if not file.entries:
            raise OtsingError("The file has no entries, so nothing was changed.")
        id = secrets.token_hex(8)
        console().uploads[author()] = (id, list(file.entries))
        changes = catalogue.preview(installation(), file.entries)
        return render_template("import_preview.html", file=file, changes=changes, id=id)
    return render_template("import.html", faults=faults)


@blueprint.post("/catalogue/import/confirm")
def confirm() -> ResponseReturnValue:
    with refusal_told():
        id, entries = console().uploads.get(author(), ("", []))
        if not entries or id != request.form["id"]:
            raise OtsingError("That preview is out of date; choose the file again.")
        change_slowly(
            f"Imported a catalogue of {counted(len(entries), 'entry', 'entries')}",
            lambda target: catalogue.replace_all(target, entries, vouched=False),
        )
        console().uploads.pop(author(), None)
        console().background.crawl()
        return go(".show")
    return go(".choose_file")


def _levels(entry: Entry) -> list[str]:
    return entry.category.split("/") if entry.category else []


def _text(entry: Entry) -> str:
    return f"{entry.url} {entry.title} {entry.description}".casefold()


def _categories(every: Sequence[Entry]) -> list[str]:
    used = Counter(each.category for each in every if each.category)
    return sorted(name for name, _ in used.most_common(_MAX_SUGGESTED))
