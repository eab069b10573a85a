"""`otsing seeds`."""

from collections.abc import Sequence

import click

from otsing.admin import reach, targets
from otsing.admin import seeds as operations
from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing_cli import options
from otsing_cli.terminal import plain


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
    connections = options.installation().connections(index=False)
    listed = operations.listed(connections)
    own = [Seed(seed.url) for seed in listed]
    for seed, reached in zip(listed, reach.of_seeds(connections.rows, own), strict=True):
        notes = "; ".join(filter(None, [seed.via and f"from {seed.via}", reached.problem]))
        click.echo(plain(seed.url) + (f"\t{plain(notes)}" if notes else ""))


@seeds.command()
@click.argument("addresses", metavar="URL-OR-HOST...", nargs=-1, required=True)
@options.installation_options
def drop(addresses: Sequence[str]) -> None:
    """Drop seeds. A host with none left leaves the default scope, and its pages the index."""
    installation = options.installation()
    connections = installation.connections()
    wanted = {
        address: [urls.host(targets.url(address))]
        if targets.is_host(address)
        else targets.spellings(address)
        for address in addresses
    }
    known = {
        name
        for seed in operations.listed(connections)
        for name in (seed.url, urls.site(urls.host(seed.url)), urls.host(seed.url))
    }
    for address, names in wanted.items():
        if known.isdisjoint(names):
            raise OtsingError(f"{address} is not a seed; `otsing seeds` lists them.")
    for seed in operations.drop(connections, [name for names in wanted.values() for name in names]):
        click.echo(f"Dropped {plain(seed.url)}")
    installation.settle()
