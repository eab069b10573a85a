"""The options that say which installation to work on. They may stand before or after a command."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from otsing_cli import termination

if TYPE_CHECKING:
    from otsing.admin.installation import Installation

_DEFAULT_DATA = "otsing-data"
_DEFAULT_CONFIG = Path("otsing.toml")
_OPTIONS = {
    "data": ("DIR", f"Where the embedded default keeps everything [./{_DEFAULT_DATA}]."),
    "config": ("FILE", f"Settings [./{_DEFAULT_CONFIG} if present]."),
    "stack": ("NAME", "Work on a deployed stack instead."),
}

F = TypeVar("F", bound=Callable[..., object])


def installation_options(command: F) -> F:
    def remember(context: click.Context, option: click.Parameter, value: str | None) -> None:
        if value is not None:
            context.meta[f"otsing.{option.name}"] = value

    for name, (metavar, text) in reversed(_OPTIONS.items()):
        click.option(
            f"--{name}",
            metavar=metavar,
            help=f"{text} Also OTSING_{name.upper()}.",
            expose_value=False,
            callback=remember,
        )(command)
    return command


def chosen(name: str) -> str | None:
    """The value of --data, --config or --stack, or of its variable."""
    given: str | None = click.get_current_context().meta.get(f"otsing.{name}")
    return given or os.environ.get(f"OTSING_{name.upper()}") or None


def data_folder() -> Path:
    return Path(chosen("data") or _DEFAULT_DATA).expanduser()


def installation() -> "Installation":
    """The installation that the current command's options name."""
    from otsing.model import settings
    from otsing_cli.terminal import say

    config = chosen("config") or (_DEFAULT_CONFIG if _DEFAULT_CONFIG.exists() else None)
    from_file = settings.load(Path(config).expanduser()) if config else None
    if stack := chosen("stack"):
        from otsing.admin.aws_errors import explained
        from otsing.admin.stack import StackInstallation

        # Any later call to a store may raise one of AWS's errors.
        click.get_current_context().with_resource(explained(stack))
        return StackInstallation(stack, from_file, say)
    from otsing_local.installation import LocalInstallation

    local = LocalInstallation(data_folder(), from_file, say)
    termination.also(local.stop_own_server)
    return local
