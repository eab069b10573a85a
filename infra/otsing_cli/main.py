"""The entry point: finds the command, and turns every expected failure into one line."""

import errno
import gc
import os
import signal
import sqlite3
from importlib import import_module

import click

from otsing import __version__
from otsing.model.errors import OtsingError
from otsing_cli import termination
from otsing_cli.options import installation_options
from otsing_cli.terminal import leave, say

# Each command's module, imported only when it is used, so that `search` does not load the robot.
_COMMANDS = {
    "demo": "demo",
    "up": "crawl",
    "crawl": "crawl",
    "serve": "serve",
    "console": "console",
    "users": "users",
    "search": "search",
    "status": "status",
    "doctor": "doctor",
    "why": "status",
    "report": "report",
    "seeds": "seeds",
    "block": "block",
    "unblock": "block",
    "catalogue": "catalogue",
    "rank": "index",
    "reindex": "index",
    "import": "warc",
    "export": "warc",
    "backup": "backup",
    "restore": "backup",
    "eval": "evaluate",
    "settings": "settings",
    "token": "token",
    "pause": "crawl",
    "resume": "crawl",
    "dead-letters": "dead_letters",
    "stop": "serve",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        found = vars(import_module(f"otsing_cli.{_COMMANDS[cmd_name]}")).values()
        return next(c for c in found if isinstance(c, click.Command) and c.name == cmd_name)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@installation_options
@click.version_option(__version__)
def otsing() -> None:
    """A search engine for a bounded part of the web. Start with `otsing demo`."""


def main() -> None:
    # Work is spread over the cores by page and by request, so numpy's own threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(250_000)  # importing makes many objects and next to no garbage
    termination.listen()
    try:
        leave(otsing(prog_name="otsing", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "otsing"
        _fail(f"{error.format_message()} See `{command} --help`.", 2)
    except click.Abort:
        status = 128 + (signal.SIGTERM if termination.received else signal.SIGINT)
        _fail("Interrupted. Nothing is lost: run the command again to go on.", status)
    except (OtsingError, click.ClickException) as error:
        _fail(str(error))
    except sqlite3.DatabaseError as error:
        _fail(f"Cannot use the data folder: {error}. Mend that and run the command again.")
    except OSError as error:
        if error.errno == errno.EPIPE:
            os._exit(1)  # the reader has gone, as with `| head`
        where = f": {error.filename}" if error.filename else ""
        _fail(f"{error.strerror or error}{where}. Mend that and run the command again.")


def _fail(message: str, status: int = 1) -> None:
    say(f"otsing: {message}")
    leave(status)
