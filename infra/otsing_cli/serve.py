"""`otsing serve` and `otsing stop`."""

import signal
import threading
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING

import click

from otsing.model.errors import OtsingError
from otsing_cli import options
from otsing_cli.options import F, installation_options

if TYPE_CHECKING:
    from otsing.admin.installation import Installation
    from otsing.web.events import Event


def address_options(command: F) -> F:
    """--host and --port, for every command that serves."""
    host = click.option(
        "--host", default="127.0.0.1", show_default=True, help="The address to listen on."
    )
    port = click.option(
        "--port",
        type=click.IntRange(0, 65_535),
        default=8000,
        show_default=True,
        help="The port to listen on; 0 takes any that is free.",
    )
    return host(port(command))


def site(
    installation: "Installation", host: str, port: int, ready: threading.Event | None = None
) -> AbstractContextManager[str]:
    """Serve in the background and yield the address. Enter it first: a port in use fails fast.

    Until `ready` is set, requests wait.
    """
    from otsing_local.gateway import fronting

    def search(event: "Event") -> "Event":
        if ready:
            ready.wait()
        return installation.invoke("search", event)

    return fronting(search, host, port)


def announce(url: str) -> None:
    click.echo(f"Search at {url}/ (Ctrl-C stops it)")


def wait_for_interrupt() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        threading.Event().wait()


@click.command()
@installation_options
@address_options
def serve(host: str, port: int) -> None:
    """Serve the search page and the API."""
    installation = options.installation()
    with site(installation, host, port) as url:
        installation.connections(create=True)
        announce(url)
        wait_for_interrupt()


@click.command()
@installation_options
def stop() -> None:
    """Stop the embedded OpenSearch."""
    from otsing_local.opensearch import EmbeddedOpenSearch

    if options.chosen("stack"):
        raise OtsingError("A stack has no embedded OpenSearch; `otsing pause` stops its crawl.")
    folder = options.data_folder()
    stopped = EmbeddedOpenSearch(folder).stop()
    click.echo("OpenSearch has stopped." if stopped else f"No OpenSearch is running for {folder}.")
