"""`otsing reindex`, `pause` and `resume`."""

from functools import partial

import click

from otsing.model.errors import OtsingError
from otsing.process import rebuild
from otsing.storage import control
from otsing_cli import options, progress
from otsing_cli.terminal import counted


@click.command()
@options.installation_options
def reindex() -> None:
    """Rebuild the index from the page store, while searches go on. Nothing is fetched."""
    installation = options.installation()
    connections = installation.connections()
    if not rebuild.under_way(connections.rows):
        rebuild.start(connections)
    elif not connections.queues.tasks.backlog().size:
        rebuild.resume(connections)
    with progress.showing(partial(progress.indexing, connections)) as tick:
        installation.settle(tick)
    if rebuild.under_way(connections.rows):
        raise OtsingError(
            "Part of the rebuild kept failing, so the old index stays; see `otsing dead-letters`."
        )
    installation.invoke("catalogue", {})
    click.echo(f"The new index holds {counted(connections.index.count(), 'page')}.")


@click.command()
@options.installation_options
def pause() -> None:
    """Stop fetching until `otsing resume`. Searches go on."""
    control.change(options.installation().connections(index=False).rows, paused=True)
    click.echo("The crawl is paused. Runs that have begun end within a minute.")


@click.command()
@options.installation_options
def resume() -> None:
    """Go on fetching after `otsing pause`."""
    control.change(options.installation().connections(index=False).rows, paused=False)
    click.echo("The crawl is no longer paused.")
