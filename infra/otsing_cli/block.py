"""`otsing block` and `otsing unblock`."""

from collections.abc import Sequence

import click

from otsing.admin import blocks
from otsing_cli import options
from otsing_cli.terminal import plain


@click.command()
@click.argument("addresses", metavar="[URL-OR-HOST...]", nargs=-1)
@options.installation_options
def block(addresses: Sequence[str]) -> None:
    """Take pages out of results, the cache and the crawl. With no address, list the blocks.

    A URL is one page, and with a final * every page that begins so. A bare name, such as
    example.ee, is that host with and without www.
    """
    installation = options.installation()
    if not addresses:
        for entry in blocks.listed(installation):
            click.echo(plain(entry.target))
        return
    for entry in blocks.block_addresses(installation, addresses):
        click.echo(f"Blocked the {entry.kind} {plain(entry.target)}")


@click.command()
@click.argument("addresses", metavar="URL-OR-HOST...", nargs=-1, required=True)
@options.installation_options
def unblock(addresses: Sequence[str]) -> None:
    """Lift a block. The pages come back with the next crawl."""
    blocks.unblock_addresses(options.installation(), addresses)
    for address in addresses:
        click.echo(f"Unblocked {plain(address)}; it comes back with the next crawl.")
