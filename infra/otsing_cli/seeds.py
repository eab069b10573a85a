"""`otsing seeds`."""

from collections.abc import Sequence

import click

from otsing.admin import seeds as admin
from otsing.model.wording import counted
from otsing_cli import options
from otsing_cli.terminal import plain, say


@click.group(invoke_without_command=True)
@options.installation_options
@click.pass_context
def seeds(context: click.Context) -> None:
    """List seeds, or drop some."""
    if not context.invoked_subcommand:
        context.invoke(list_seeds)


@seeds.command("list")
@options.installation_options
def list_seeds() -> None:
    """List the seeds, with what keeps any from giving a page."""
    for seed, check in admin.listed(options.installation()):
        notes = "; ".join(filter(None, [seed.via and f"from {seed.via}", check.problem]))
        click.echo(plain(seed.url) + (f"\t{plain(notes)}" if notes else ""))


@seeds.command()
@click.argument("addresses", metavar="URL-OR-HOST...", nargs=-1, required=True)
@click.option("--host", "whole_hosts", is_flag=True, help="Drop every seed on these hosts.")
@options.installation_options
def drop(addresses: Sequence[str], whole_hosts: bool) -> None:
    """Drop seeds. A host with none left leaves the default scope, and its pages the index."""
    dropped = admin.drop(options.installation(), addresses, whole_hosts=whole_hosts)
    for seed in dropped.seeds:
        click.echo(f"Dropped {plain(seed.url)}")
    if dropped.pages:
        say(f"{counted(dropped.pages, 'page')} left the index.")
