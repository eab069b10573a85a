"""`otsing backup` and `otsing restore`."""

import sys
from pathlib import Path

import click

from otsing.admin import index
from otsing.admin.files import whole_or_not_at_all
from otsing.model.errors import OtsingError
from otsing.model.wording import counted
from otsing_cli import options, progress
from otsing_cli.index import take_over_option
from otsing_local import backup as backups
from otsing_local.installation import LocalInstallation


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@options.installation_options
def backup(file: Path) -> None:
    """Write the data folder to FILE, a .tar.gz. Crawls and searches may go on meanwhile."""
    installation, done = _local(), backups.BackupProgress()
    installation.need_data()  # a missing installation is named before a bad path
    if file.resolve().is_relative_to(installation.folder.resolve()) and str(file) != "-":
        raise OtsingError(f"{file} is inside the data folder; keep a backup elsewhere.")
    with progress.showing(lambda: f"Backing up: {_size(done)}") as tick:
        if str(file) == "-":
            backups.write(installation.folder, sys.stdout.buffer, None, done, tick)
        else:
            with whole_or_not_at_all(file, mode=0o600) as opened:  # it may hold private pages
                backups.write(installation.folder, opened, file.parent, done, tick)
    click.echo(f"Backed up {_size(done)}.", err=str(file) == "-")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@take_over_option
@options.installation_options
def restore(file: Path, take_over: bool) -> None:
    """Make a new data folder from a backup, and rebuild its index."""
    installation, done = _local(), backups.BackupProgress()
    installation.takes_over = take_over
    backups.refuse_data(installation.folder)
    installation.refuse_foreign_index()
    with progress.showing(lambda: f"Unpacking: {_size(done)}") as tick:
        backups.restore(file, installation.folder, done, tick)
    with progress.showing(lambda: progress.indexing(installation)) as tick:
        pages = index.reindex(installation, tick)
    click.echo(f"Restored into {installation.folder}: {counted(pages, 'page')} can be searched.")


def _local() -> LocalInstallation:
    installation = options.installation()
    if not isinstance(installation, LocalInstallation):
        raise OtsingError(
            "A stack's table has AWS's own backups, and `otsing export` writes its pages."
        )
    return installation


def _size(done: backups.BackupProgress) -> str:
    return f"{counted(done.files, 'file')}, {done.bytes / 1e6:,.1f} MB"
