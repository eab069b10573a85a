"""`otsing catalogue`: the edited directory, in and out as CSV."""

from pathlib import Path

import click

from otsing_cli import options
from otsing_cli.options import installation_options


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
    from otsing.catalogue import importing, spreadsheet
    from otsing_cli.terminal import plain, say

    try:
        entries = spreadsheet.read(file)
    except spreadsheet.BadFile as error:
        for fault in error.faults:
            say(plain(f"{file}, {fault}"))
        raise
    installation = options.installation()
    connections = installation.connections(create=True)
    installation.apply_settings({})
    importing.replace(connections, entries)
    installation.invoke("catalogue", {})
    installation.settle()
    count = f"{len(entries):,} {'entry' if len(entries) == 1 else 'entries'}"
    click.echo(f"The catalogue has {count}. The next crawl fetches those that are new.")


@catalogue.command()
@click.argument("file", type=click.Path(path_type=Path), required=False)
@installation_options
def export(file: Path | None) -> None:
    """Write the catalogue as CSV to FILE, or to standard output."""
    from otsing.catalogue import source, spreadsheet

    content = spreadsheet.write(source.load(options.installation().connections(index=False).bucket))
    if file is None or str(file) == "-":
        click.echo(content, nl=False)
    else:
        file.write_bytes(content)
