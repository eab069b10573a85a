"""`otsing block` and `otsing unblock`."""

from collections.abc import Sequence

import click

from otsing.admin import blocks, targets
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing_cli import options
from otsing_cli.terminal import plain


@click.command()
@click.argument("addresses", metavar="[URL-OR-HOST...]", nargs=-1)
@options.installation_options
def block(addresses: Sequence[str]) -> None:
    """Take a page or a host out of results, copies and the crawl. With no address, list them.

    A URL is one page. A bare name, such as example.ee, is that host with and without www.
    """
    wanted = [target for address in addresses for target in _targets(address)]
    installation = options.installation()
    if not wanted:
        for entry in blocks.listed(installation.connections(index=False)):
            click.echo(plain(entry.target))
        return
    # The block is recorded first, so that it holds even if OpenSearch is down.
    for target in wanted:
        blocks.block(installation.connections(index=False, create=True), target)
    for target in wanted:
        blocks.hide(installation.connections(), target)
        click.echo(f"Blocked {'the page' if '/' in target else 'the host'} {plain(target)}")
    installation.settle()


@click.command()
@click.argument("addresses", metavar="URL-OR-HOST...", nargs=-1, required=True)
@options.installation_options
def unblock(addresses: Sequence[str]) -> None:
    """Lift a block. The pages come back with the next crawl."""
    installation = options.installation()
    connections = installation.connections()
    for address in addresses:
        lifted = [target for target in _targets(address) if blocks.unblock(connections, target)]
        if not lifted:
            raise OtsingError(f"{address} is not blocked; `otsing block` lists what is.")
        click.echo(f"Unblocked {plain(address)}; it comes back with the next crawl.")
    installation.invoke("catalogue", {})
    installation.settle()


def _targets(address: str) -> list[str]:
    if targets.is_host(address):
        return [urls.site(urls.host(targets.url(address)))]
    return targets.spellings(address)
