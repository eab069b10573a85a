"""`otsing rank` and `otsing reindex`."""

from functools import partial

import click

from otsing.admin import index as admin
from otsing.model.wording import counted
from otsing_cli import options, progress


@click.command()
@options.installation_options
def rank() -> None:
    """Work out PageRank and incoming anchor text now, and put what changed in the index."""
    from rich.console import Console

    with Console(stderr=True).status("Analysing links") as line:
        report = admin.rank(
            options.installation(), lambda step: line.update(f"Analysing links: {step}")
        )
    click.echo(
        f"Pages: {report['pages']:,}. Links: {report['links']:,}."
        f" Pages whose signals changed: {report['changed']:,}."
    )


take_over_option = click.option(
    "--take-over", is_flag=True, help="Replace the index even if it is another installation's."
)


@click.command()
@take_over_option
@options.installation_options
def reindex(take_over: bool) -> None:
    """Rebuild the index from the stored documents, while searches go on. Nothing is fetched."""
    installation = options.installation()
    installation.takes_over = take_over
    with progress.showing(partial(progress.indexing, installation)) as tick:
        pages = admin.reindex(installation, tick)
    click.echo(f"The new index holds {counted(pages, 'page')}.")
