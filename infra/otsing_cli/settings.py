"""`otsing settings`."""

import click
import tomli_w

from otsing.admin import upkeep
from otsing.model.errors import OtsingError
from otsing.model.settings import Settings
from otsing.storage import control
from otsing_cli import options


@click.group(invoke_without_command=True)
@options.installation_options
@click.pass_context
def settings(context: click.Context) -> None:
    """Show the settings in force, or apply the settings file."""
    if not context.invoked_subcommand:
        context.invoke(show)


@settings.command()
@options.installation_options
def show() -> None:
    """Print the installation's settings, as TOML."""
    installation = options.installation()
    shown = installation.from_file or Settings()
    if installation.exists:
        shown = control.read(installation.connections(index=False).rows).settings
    click.echo(tomli_w.dumps(shown.model_dump(mode="json", exclude_none=True)), nl=False)


@settings.command()
@options.installation_options
def apply() -> None:
    """Put the settings file in force, also for a crawl that is running."""
    installation = options.installation()
    if not installation.from_file:
        raise OtsingError(
            "There is no settings file; write otsing.toml, or name one with --config."
        )
    installation.apply_settings({})
    upkeep.follow_settings(installation.connections(index=False))
    click.echo("The settings are in force.")
