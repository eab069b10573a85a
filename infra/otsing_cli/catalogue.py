"""`otsing catalogue`: the edited directory, in and out as a spreadsheet's file."""

from functools import partial
from pathlib import Path

import click

from otsing.admin import catalogue as admin
from otsing_cli import options, progress
from otsing_cli.options import installation_options
from otsing_cli.terminal import say

_NAMED_HOSTS = 100


@click.group()
@installation_options
def catalogue() -> None:
    """Import or export the edited directory of sites."""


@catalogue.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@options.encoding_option
@click.option("--allow-empty", is_flag=True, help="Let a file with no entries empty the catalogue.")
@options.yes_option
@installation_options
def import_(file: Path, encoding: str | None, allow_empty: bool) -> None:
    """Replace the catalogue with FILE, and make seeds of its URLs.

    FILE is a CSV or Excel (.xlsx) file with the columns url, title, description and category.
    Nothing changes unless every row is good.
    """
    installation = options.installation()
    try:
        with progress.showing(partial(progress.importing, installation)) as tick:
            imported = admin.import_file(
                installation, file, tick, encoding=encoding, allow_empty=allow_empty
            )
    except admin.BadFile as error:
        for fault in error.faults:
            say(f"{file}, {fault}")
        raise
    count = f"{imported.entries:,} {'entry' if imported.entries == 1 else 'entries'}"
    click.echo(f"The catalogue has {count}. The next crawl fetches those that are new.")
    if imported.new_hosts:
        click.echo(admin.told_hosts(imported.new_hosts, _NAMED_HOSTS))


@catalogue.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@installation_options
def export(file: Path | None) -> None:
    """Write the catalogue as CSV to FILE, or to standard output."""
    content = admin.export(options.installation())
    if file is None or str(file) == "-":
        click.echo(content, nl=False)
    else:
        file.write_bytes(content)
