"""`otsing users`: who may sign in to the console."""

import sys
from datetime import UTC, datetime

import click

from otsing.admin import users as admin
from otsing.admin.audit import COMMAND_LINE
from otsing.model.errors import OtsingError
from otsing_cli import options
from otsing_cli.terminal import say


@click.group()
@options.installation_options
def users() -> None:
    """Add, list and remove the users of the console."""


@users.command()
@click.argument("name")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@click.option("--replace", is_flag=True, help="Give an existing user a new password.")
@options.installation_options
def add(name: str, password_stdin: bool, replace: bool) -> None:
    """Add a user. Without --password-stdin, the password is asked for."""
    password = _piped_password() if password_stdin else _typed_password()
    user = admin.add(options.installation(), name, password, COMMAND_LINE, replace=replace)
    click.echo(f"{user.name} can sign in to `otsing console`.")


@users.command("list")
@options.installation_options
def list_users() -> None:
    """List the users."""
    installation = options.installation()
    known = admin.listed(installation)
    for user in known:
        click.echo(f"{user.name}\tsince {datetime.fromtimestamp(user.added_at, UTC):%Y-%m-%d}")
    for fault in admin.faults(installation):
        say(fault)
    if not known:
        say("The console has no users; `otsing users add NAME` adds one.")


@users.command()
@click.argument("name")
@options.installation_options
def remove(name: str) -> None:
    """Remove a user, whose sessions end at once."""
    admin.remove(options.installation(), name, COMMAND_LINE)
    click.echo("The user is removed.")


def _piped_password() -> str:
    line = sys.stdin.buffer.readline(8 * admin.MAX_PASSWORD)
    try:
        return line.decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise OtsingError("The password is not UTF-8, which is what browsers send.") from None


def _typed_password() -> str:
    if not sys.stdin.isatty():
        raise OtsingError("There is no terminal to ask for a password; use --password-stdin.")
    password: str = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return password
