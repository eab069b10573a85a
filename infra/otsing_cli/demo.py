"""`otsing demo`: the whole engine at work on a small bundled web."""

import shlex
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import click

from otsing.model.errors import OtsingError
from otsing_cli import console, options, serve
from otsing_cli.terminal import say

_DEFAULT_FOLDER = Path("otsing-demo")


@click.command()
@serve.address_options
@console.beside_options
@options.installation_options
def demo(
    host: str, port: int, console_host: str, console_port: int | None, console_names: Sequence[str]
) -> None:
    """Crawl a small bundled web on loopback, then serve the search page.

    The demo has its own settings and its own folder: ./otsing-demo, or a new one named by --data.
    """
    from otsing.admin.crawl import crawl_demo
    from otsing_cli import progress
    from otsing_cli.crawl import show_report
    from otsing_local import demo as web
    from otsing_local.installation import DEMO_MARK, LocalInstallation

    if options.chosen("stack"):
        say("The demo runs on this machine, and leaves the stack alone.")
    folder = _folder(DEMO_MARK)
    with ExitStack() as stack:
        bundled = stack.enter_context(web.serving())
        installation = LocalInstallation(folder, bundled.settings, say)
        crawled = threading.Event()
        url = stack.enter_context(serve.site(installation, host, port, ready=crawled))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / DEMO_MARK).write_text("This folder is `otsing demo`'s, and may be deleted.\n")
        stack.callback(installation.stop_own_server)  # `otsing stop` would not look in this folder

        say(f"Crawling {len(bundled.seeds)} made-up sites.")
        with progress.showing(lambda: progress.crawling(installation)) as tick:
            report = crawl_demo(installation, bundled.seeds, bundled.catalogue, tick)
        show_report(report)
        crawled.set()
        stack.enter_context(installation.tending())
        click.echo(_tour(web.TOUR, folder))
        with serve.until_interrupt():
            serve.announce(url)
            stack.enter_context(
                console.beside(
                    installation, url, console_host, console_port, console_names, crawls=True
                )
            )


def _folder(mark: str) -> Path:
    def is_free(folder: Path) -> bool:
        return not folder.exists() or (folder / mark).exists() or not any(folder.iterdir())

    if options.chosen("data"):
        if is_free(named := options.data_folder()):
            return named
        say(f"{named} holds other data, so the demo works in {_DEFAULT_FOLDER}.")
    if not is_free(_DEFAULT_FOLDER):
        raise OtsingError(f"{_DEFAULT_FOLDER} holds other data; name a new folder with --data.")
    return _DEFAULT_FOLDER


def _tour(queries: dict[str, str], folder: Path) -> str:
    width = max(map(len, queries))
    lines = "\n".join(f"  {query:{width}}  {shows}" for query, shows in queries.items())
    return (
        f"\nQueries to try:\n{lines}\n\n"
        "The sites exist only for the robot, so open a result by its cached copy.\n"
        "The search box for other sites is at /widget.\n"
        f"Other commands work on the demo too: otsing --data {shlex.quote(str(folder))} status\n"
    )
