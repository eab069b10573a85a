"""`otsing import` and `otsing export`: WARC in and out."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import click

from otsing.model.errors import OtsingError
from otsing_cli import options
from otsing_cli.terminal import counted, say


@click.command("import")
@click.argument(
    "files",
    metavar="FILE...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
@options.installation_options
def import_(files: tuple[Path, ...]) -> None:
    """Take the pages of WARC files, gzipped or not, as if the robot had fetched them."""
    from otsing.warc.importing import Imported, import_file
    from otsing_cli import progress

    installation = options.installation()
    if installation.is_demo:
        raise OtsingError("That data folder is the demo's; name another with --data.")
    installation.apply_settings({})
    connections, outcome = installation.connections(), Imported()
    with progress.showing(lambda: f"Importing: {counted(outcome.pages, 'page')}") as tick:
        for path in files:
            with path.open("rb") as file:
                import_file(connections, file, outcome, tick)
    if outcome.pages or outcome.absences or outcome.skipped:
        with progress.showing(partial(progress.indexing, connections)) as tick:
            installation.settle(tick)
            installation.finish_crawl(tick)
    if outcome.pages or outcome.absences or not outcome.damage:
        click.echo(f"Imported {_visits(outcome.pages, outcome.absences)}.")
    for reason, number in outcome.skipped.most_common():
        click.echo(f"Passed over {number:,}: {reason}.")
    if outcome.damage:
        for earlier in outcome.damage[:-1]:
            say(str(earlier))
        raise outcome.damage[-1]


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@options.installation_options
def export(file: Path) -> None:
    """Write every stored page to the WARC file FILE, gzipped if its name ends in .gz."""
    from otsing.warc.exporting import Exported, export_to
    from otsing.warc.writing import Writer
    from otsing_cli import progress

    connections, outcome = options.installation().connections(index=False), Exported()
    with (
        _whole_or_not_at_all(file) as out,
        progress.showing(lambda: f"Exporting: {counted(outcome.pages, 'page')}") as tick,
    ):
        writer = Writer(out, file.name, gzipped=file.suffix.lower() == ".gz")
        export_to(writer, connections, outcome, tick)
    click.echo(f"Exported {_visits(outcome.pages, outcome.absences)}.", err=not file.is_file())
    if outcome.damaged:
        say(f"Stored copies left out as damaged: {outcome.damaged:,}. `otsing reindex` mends that.")


def _visits(pages: int, absences: int) -> str:
    others = f" and {counted(absences, 'URL')} that moved or went" if absences else ""
    return counted(pages, "page") + others


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[BinaryIO]:
    """An export that fails must not look like a small one, nor replace an earlier one."""
    if str(path) == "-":
        yield sys.stdout.buffer
        return
    if not path.parent.is_dir():
        raise OtsingError(f"Cannot write {path}: there is no folder {path.parent}. Make it.")
    if path.exists() and not path.is_file():
        raise OtsingError(f"{path} is not a plain file; name one, or - for standard output.")
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
