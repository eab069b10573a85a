"""`otsing catalogue`: the edited directory, in and out as a spreadsheet's file."""

from functools import partial
from pathlib import Path

import click

from otsing.admin import catalogue as admin
from otsing_cli import options, progress
from otsing_cli.options import installation_options
from otsing_cli.terminal import say


@click.group()
@installation_options
def catalogue() -> None:
    """Import or export the edited directory of sites."""


@catalogue.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--encoding", metavar="NAME", help="Of a CSV file, such as cp1257. Else it is guessed."
)
@click.option("--allow-empty", is_flag=True, help="Let a file with no entries empty the catalogue.")
@installation_options
def import_(file: Path, encoding: str | None, allow_empty: bool) -> None:
    """Replace the catalogue with FILE, and make seeds of its URLs.

    FILE is a CSV or Excel (.xlsx) file with the columns url, title, description and category.
    Nothing changes unless every row is good.
    """
    installation = options.installation()
    try:
        with progress.showing(partial(progress.importing, installation)) as tick:
            loaded = admin.import_file(
                installation, file, tick, encoding=encoding, allow_empty=allow_empty
            )
    except admin.BadFile as error:
        for fault in error.faults:
            say(f"{file}, {fault}")
        raise
    if loaded.assumed_encoding:
        say(
            f"{file} does not say its encoding, so {loaded.assumed_encoding} was assumed."
            f" Check these words: {', '.join(loaded.doubtful_words)}"
        )
        say(
            "If they are wrong, import it again with --encoding cp1257 (Baltic), cp1252 (Western)"
            " or cp1251 (Cyrillic), or save it as .xlsx."
        )
    entries = len(loaded.entries)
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
