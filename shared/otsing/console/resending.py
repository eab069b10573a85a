"""A form that was not acted on, offered for sending again, so that no typing is lost."""

from dataclasses import replace

from flask import abort, g, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError

from otsing.admin.consent import NeedsConsent
from otsing.console.context import AGREED, SHOWN
from otsing.console.sessions import SentForm


def sent_form() -> SentForm | None:
    """None for a form that must not be sent again: one with a password or a file."""
    screen = request.blueprint
    if request.method != "POST" or not screen or screen == "sign_in" or request.files:
        return None
    fields = [pair for pair in request.form.items(multi=True) if pair[0] != "csrf_token"]
    return SentForm(screen, request.path, fields)


def ask_consent(question: NeedsConsent) -> ResponseReturnValue:
    form = sent_form() or abort(400)
    form.fields.append((AGREED, question.topic))
    return render_template("consent.html", form=form, consequence=str(question)), 409


def offer_stale_form(_: CSRFError) -> ResponseReturnValue:
    """Its token is of an earlier session, as when the user has signed in again in another tab."""
    if g.get("session") and (form := sent_form()):
        return offer(form), 400
    message = "This form is out of date, so nothing was changed. Reload it and try again."
    return render_template("error.html", status=400, message=message), 400


def offer(form: SentForm) -> str:
    """The user sees what would be saved, and any question about it is asked anew."""
    fields = [(name, value) for name, value in form.fields if name != AGREED]
    values = dict(fields)
    typed = [
        (name, value)
        for name, value in fields
        if not name.startswith(SHOWN) and value != values.get(SHOWN + name, "")
    ]
    return render_template("unsaved.html", form=replace(form, fields=fields), typed=typed)
