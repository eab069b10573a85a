"""`otsing rank`: link analysis now."""

import click

from otsing_cli import options


@click.command()
@options.installation_options
def rank() -> None:
    """Work out PageRank and incoming anchor text now, and put what changed in the index."""
    from rich.console import Console

    installation = options.installation()
    installation.connections()
    with Console(stderr=True).status("Analysing links") as status:
        installation.settle()  # pages that wait to be parsed have links too
        outcome = installation.analyse_links(lambda step: status.update(f"Analysing links: {step}"))
        status.update("Indexing the pages whose signals changed")
        installation.settle()
    click.echo(
        f"Pages: {outcome['pages']:,}. Links: {outcome['links']:,}."
        f" Pages whose signals changed: {outcome['changed']:,}."
    )
