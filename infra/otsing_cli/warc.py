"""`otsing import` and `otsing export`: WARC in and out, and records in."""

import sys
from pathlib import Path

import click

from otsing.admin import archives
from otsing.model.wording import counted
from otsing_cli import options, progress
from otsing_cli.terminal import plain, say


@click.command("import")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
@options.encoding_option
@options.yes_option
@options.installation_options
def import_(files: tuple[Path, ...], encoding: str | None) -> None:
    """Take the pages of WARC files, gzipped or not, as if the robot had fetched them.

    A .jsonl, .csv or .xlsx file has records instead: things that have no page, each with an id,
    url, title and text.
    """
    installation, outcome = options.installation(), archives.Imported()

    def describe() -> str:
        return f"Importing: {counted(outcome.pages, 'page')}. {progress.indexing(installation)}"

    try:
        with progress.showing(describe) as tick:
            records = archives.import_files(installation, files, outcome, tick, encoding)
    except archives.BadFile as error:
        for fault in error.faults:
            say(plain(fault))
        raise
    if records:
        _tell_of_records(records)
    if outcome.pages or outcome.absences or not (outcome.damage or records):
        click.echo(f"Imported {_visits(outcome.pages, outcome.absences)}.")
    if outcome.blocks:
        click.echo(f"Took over {counted(len(outcome.blocks), 'block')}; `otsing block` lists them.")
    for reason, number in outcome.skipped.most_common():
        click.echo(f"Passed over {number:,}: {reason}.")
    if outcome.damage:
        for earlier in outcome.damage[:-1]:
            say(str(earlier))
        raise outcome.damage[-1]


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--private", is_flag=True, help="Also write private pages and blocks, for a move.")
@options.installation_options
def export(file: Path, private: bool) -> None:
    """Write every public page to the WARC file FILE, gzipped if its name ends in .gz."""
    installation, outcome = options.installation(), archives.Exported()
    with progress.showing(lambda: f"Exporting: {counted(outcome.pages, 'page')}") as tick:
        if str(file) == "-":
            stream = sys.stdout.buffer
            archives.export_stream(installation, stream, file.name, outcome, tick, private=private)
        else:
            archives.export_file(installation, file, outcome, tick, private=private)
    click.echo(f"Exported {_visits(outcome.pages, outcome.absences)}.", err=not file.is_file())
    if outcome.private:
        say(f"Private pages among them: {outcome.private:,}. Whoever has the file can read them.")
    if outcome.withheld:
        say(f"Private pages left out: {outcome.withheld:,}. --private writes them too.")
    if outcome.blocks:
        say(f"The file also has {counted(outcome.blocks, 'block')}, which an import takes over.")
    if outcome.records:
        say(f"Records are not in the file: import those {outcome.records:,} again after a move.")
    if outcome.damaged:
        say(f"Stored pages left out as damaged: {outcome.damaged:,}. `otsing reindex` mends that.")


def _tell_of_records(records: archives.StoredRecords) -> None:
    deleted = f", and deleted {records.deleted:,}" if records.deleted else ""
    click.echo(f"Imported {counted(records.stored, 'record')} ({records.new:,} new){deleted}.")
    if records.unknown:
        say(f"Records to delete that were not there: {records.unknown:,}.")
    if records.hidden:
        say(
            "Records that nobody can find, since their url is blocked or is behind another"
            f" audience's login: {records.hidden:,}."
        )


def _visits(pages: int, absences: int) -> str:
    others = f" and {counted(absences, 'URL')} that moved or went" if absences else ""
    return counted(pages, "page") + others
