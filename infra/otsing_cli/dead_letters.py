"""`otsing dead-letters`: the messages that kept failing."""

import click

from otsing.admin import dead_letters as admin
from otsing_cli import options
from otsing_cli.options import installation_options
from otsing_cli.terminal import plain, say

_SHOWN = 100  # of each queue


@click.group("dead-letters", invoke_without_command=True)
@installation_options
@click.pass_context
def dead_letters(context: click.Context) -> None:
    """List or retry the messages that kept failing."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@dead_letters.command("list")
@installation_options
def list_() -> None:
    """Show dead letters, one to a line after the name of its queue. The default."""
    total = 0
    for dead in admin.listed(options.installation().connections(index=False).queues, _SHOWN):
        total += dead.count
        for body in dead.bodies:
            click.echo(f"{dead.queue}\t{plain(body)}")
        if hidden := dead.count - len(dead.bodies):
            say(f"...and {hidden:,} more of the {dead.queue} queue.")
    if total:
        say(f"Dead letters: {total:,}. Mend the cause, then run `otsing dead-letters retry`.")
    else:
        say("There are no dead letters.")


@dead_letters.command()
@installation_options
def retry() -> None:
    """Send every dead letter back to its queue."""
    moved = admin.retry_and_drain(options.installation())
    click.echo(f"Dead letters sent back to their queues: {moved:,}.")
