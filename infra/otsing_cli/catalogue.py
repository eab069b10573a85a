"""`otsing catalogue`: the edited directory, in and out as CSV."""

from functools import partial
from pathlib import Path

import click

from otsing.admin import catalogue as admin
from otsing_cli import options, progress
from otsing_cli.options import installation_options
from otsing_cli.terminal import plain, say


@click.group()
@installation_options
def catalogue() -> None:
    """Import or export the edited directory of sites."""


@catalogue.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@installation_options
def import_(file: Path) -> None:
    """Replace the catalogue with FILE, and make seeds of its URLs.

    FILE is a CSV file with the columns url, title, description and category.
    Nothing changes unless every row is good.
    """
    installation = options.installation()
    try:
        with progress.showing(partial(progress.importing, installation)) as tick:
            entries = admin.import_file(installation, file, tick)
    except admin.BadFile as error:
        for fault in error.faults:
            say(plain(f"{file}, {fault}"))
        raise
    count = f"{entries:,} {'entry' if entries == 1 else 'entries'}"
    click.echo(f"The catalogue has {count}. The next crawl fetches those that are new.")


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
