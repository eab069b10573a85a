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
    example.ee, is a whole host. Each holds with and without www., for http and https.
    """
    installation = options.installation()
    if not addresses:
        for entry in blocks.listed(installation):
            click.echo(plain(entry.target))
        return
    for outcome in blocks.block_addresses(installation, addresses):
        click.echo(plain(outcome.message))


@click.command()
@click.argument("addresses", metavar="URL-OR-HOST...", nargs=-1, required=True)
@options.installation_options
def unblock(addresses: Sequence[str]) -> None:
    """Lift a block. The pages come back with the next crawl."""
    for message in blocks.unblock_addresses(options.installation(), addresses):
        click.echo(plain(message))
