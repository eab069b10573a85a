"""`otsing token`: the tokens that let visitors find private pages."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import click

from otsing.admin import tokens
from otsing.model.wording import counted
from otsing_cli import options
from otsing_cli.terminal import plain, say

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}


def _seconds(context: click.Context, option: click.Parameter, text: str) -> float:
    if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd])", text.strip().lower())):
        raise click.BadParameter("give a number with s, m, h or d, such as 12h.")
    return float(found[1]) * _UNITS[found[2]]


@click.command()
@click.argument("names", metavar="AUDIENCE...", nargs=-1)
@click.option(
    "--expires",
    "seconds",
    metavar="TIME",
    default="30d",
    show_default=True,
    callback=_seconds,
    help="How long it lasts: 90s, 15m, 12h or 30d.",
)
@click.option("--label", metavar="TEXT", default="", help="Whom it is for, as --list shows.")
@click.option("--list", "lists", is_flag=True, help="List the tokens that are good now.")
@click.option("--revoke", is_flag=True, help="End these tokens or ids, or all of an audience's.")
@options.installation_options
def token(names: Sequence[str], seconds: float, label: str, lists: bool, revoke: bool) -> None:
    """Print a token with which AUDIENCE's private pages can be found.

    A program sends it as `Authorization: Bearer TOKEN`. A person opens /signin?token=TOKEN.
    """
    if lists == bool(names) or (lists and revoke):
        raise click.UsageError("Name an audience, such as staff, or give --list alone.")
    installation = options.installation()
    if lists:
        for key in tokens.listed(installation):
            columns = (key.id, ",".join(key.audiences), f"until {_expiry(key)}", plain(key.label))
            click.echo("  ".join(columns).rstrip())
    elif revoke:
        click.echo(f"Revoked {counted(len(tokens.revoke(installation, names)), 'token')}.")
    else:
        signed, key = tokens.issue(installation, names, seconds, label)
        click.echo(signed)
        for name in tokens.unknown_audiences(installation, key):
            say(f"No login in the settings has the audience {name}; check its spelling.")
        say(f"Token {key.id} is good until {_expiry(key)}.")
        say("To sign in with a browser, open the site's /signin?token=TOKEN.")


def _expiry(key: tokens.TokenKey) -> str:
    return f"{datetime.fromtimestamp(key.expires_at, UTC):%Y-%m-%d %H:%M} UTC"
