"""Settings: a form for each section, and the history with its undo."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from otsing.admin import settings
from otsing.admin.settings_store import Revision
from otsing.console import setting_fields
from otsing.console.context import (
    SHOWN,
    agreed,
    author,
    go,
    installation,
    refusal_told,
    settings_changed,
    tell,
)
from otsing.console.display import difference
from otsing.console.paging import page_of
from otsing.console.setting_fields import SettingField
from otsing.model import setting_changes

blueprint = Blueprint("settings", __name__)

_SECTIONS = {
    "crawl": "Crawl",
    "scope": "Scope",
    "robot": "Robot",
    "content": "Content",
    "search": "Search",
    "site": "Public site",
    "analytics": "Search figures",
}


@blueprint.get("/settings", defaults={"section": "crawl"})
@blueprint.get("/settings/<section>")
def show(section: str) -> str:
    values = setting_changes.by_name(settings.saved(installation()))
    fields = _fields(section)
    texts = {field.name: field.text(values[field.name]) for field in fields}
    shown = {name: request.form.get(SHOWN + name, text) for name, text in texts.items()}
    return render_template(
        "settings.html",
        sections=_SECTIONS,
        section=section,
        fields=fields,
        shown=shown,
        texts=texts | _typed(fields),
        edited={each.name for each in settings.console_edits(installation())},
    )


@blueprint.post("/settings", defaults={"section": "crawl"})
@blueprint.post("/settings/<section>")
def save(section: str) -> ResponseReturnValue:
    """Only what the user has altered is saved, so a form that was left open undoes nothing."""
    fields = {field.name: field for field in _fields(section)}
    with refusal_told():
        new = {name: fields[name].value(text) for name, text in _typed([*fields.values()]).items()}
        old = {
            name: fields[name].value(request.form[SHOWN + name])
            for name in new
            if SHOWN + name in request.form
        }
        shown = setting_changes.with_values(settings.saved(installation()), old, "The form")
        _report(settings.edit(installation(), new, author(), shown=shown, agreed=agreed()))
        return go(".show", section=section)
    return show(section)


@blueprint.get("/settings/history")
def history() -> str:
    return render_template(
        "history.html",
        sections=_SECTIONS,
        revisions=page_of(settings.history(installation())),
        file_only=settings.FILE_ONLY,
    )


@blueprint.post("/settings/undo/<int(max=999999999):number>")
def undo(number: int) -> ResponseReturnValue:
    with refusal_told():
        _report(settings.undo(installation(), number, author(), agreed()))
    return go(".history")


def _fields(section: str) -> list[SettingField]:
    if section not in _SECTIONS:
        abort(404)
    return [field for field in setting_fields.fields() if field.section == section]


def _typed(fields: list[SettingField]) -> dict[str, str]:
    """The texts that were sent. Of a box that is not ticked, only the hidden field comes."""
    return {
        field.name: request.form.get(field.name, "")
        for field in fields
        if field.is_in_form and {field.name, SHOWN + field.name} & request.form.keys()
    }


def _report(revision: Revision | None) -> None:
    if not revision:
        tell("Nothing had to be changed.")
        return
    told = (f"{each.name} ({difference(each.old, each.new)})" for each in revision.changes)
    settings_changed(f"Changed {', '.join(told)}")
