"""`otsing crawl`, `up`, `pause` and `resume`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from otsing.admin import crawl as admin
from otsing.admin import right_pages, targets
from otsing.admin.seeds import SeedCheck
from otsing.model.errors import OtsingError
from otsing.model.settings import Order
from otsing.model.wording import counted
from otsing_cli import console, options, progress, serve
from otsing_cli.terminal import say

_NAMED_SEEDS = 50


def _crawl_options(command: options.F) -> options.F:
    decorators: list[Callable[[options.F], options.F]] = [
        click.argument("addresses", metavar="[URL...]", nargs=-1),
        click.option(
            "--seeds",
            "seed_file",
            type=click.Path(path_type=Path),
            metavar="FILE",
            help="Read seeds, URLs or bare domain names, one a line.",
        ),
        click.option("--delay", type=float, metavar="SECONDS", help="Override crawl.delay."),
        click.option("--max-pages", type=int, metavar="N", help="Override crawl.max_pages."),
        click.option("--order", metavar="NAME", help=f"Override crawl.order: {', '.join(Order)}."),
        options.encoding_option,
        options.yes_option,
        options.installation_options,
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


@click.command()
@click.option("--again", "revisit", is_flag=True, help="Visit all known URLs now, or those given.")
@_crawl_options
def crawl(
    addresses: Sequence[str],
    seed_file: Path | None,
    encoding: str | None,
    revisit: bool,
    **flags: Any,
) -> None:
    """Add seeds, crawl until nothing is due, and leave everything searchable."""
    installation = options.installation()
    with progress.showing(partial(progress.crawling, installation)) as tick:
        report = admin.crawl(
            installation,
            addresses,
            seed_file,
            encoding=encoding,
            again=revisit,
            overrides=_given(flags),
            tick=tick,
        )
    show_report(report)
    for notice in right_pages.notices(installation):
        say(notice)


@click.command()
@serve.address_options
@console.beside_options
@_crawl_options
def up(
    addresses: Sequence[str],
    seed_file: Path | None,
    encoding: str | None,
    host: str,
    port: int,
    console_host: str,
    console_port: int | None,
    console_names: Sequence[str],
    **flags: Any,
) -> None:
    """Crawl, and serve the site and the console, with the schedules running, until Ctrl-C."""
    seeds, installation = targets.all_seeds(addresses, seed_file, encoding), options.installation()
    with ExitStack() as stack:
        url = stack.enter_context(serve.site(installation, host, port))

        def start() -> None:
            stack.enter_context(installation.tending())
            serve.announce(url)
            stack.enter_context(
                console.beside(
                    installation, url, console_host, console_port, console_names, crawls=False
                )
            )

        stack.enter_context(suppress(KeyboardInterrupt))
        tick = stack.enter_context(progress.showing(partial(progress.crawling, installation)))
        admin.keep_crawling(
            installation,
            seeds,
            _given(flags),
            on_start=start,
            on_checked=_name_seeds,
            tick=tick,
        )


@click.command()
@options.installation_options
def pause() -> None:
    """Stop fetching until `otsing resume`. Searches go on."""
    admin.set_paused(options.installation(), True)
    click.echo("The crawl is paused. Batches that have begun end within a minute.")


@click.command()
@options.installation_options
def resume() -> None:
    """Go on fetching after `otsing pause`."""
    admin.set_paused(options.installation(), False)
    click.echo("The crawl is no longer paused.")


def show_report(report: admin.CrawlReport) -> None:
    if report.reached_none:
        first, *others = report.seeds
        _name_seeds(others)
        raise OtsingError(
            f"Cannot reach {first.name}: {first.problem}."
            " Check the address and the server, then run the command again."
        )
    _name_seeds(report.seeds)
    now = report.status
    click.echo(
        f"{counted(now.indexed or 0, 'page')} from {counted(now.hosts_with_pages, 'host')}"
        f" can be searched ({report.seconds:.1f} s)."
    )
    if now.due:
        reason = now.rest or "a budget is spent, or a server has asked for a pause"
        say(f"{counted(now.due, 'URL')} left waiting: {reason}.")
    for notice in now.notices:
        say(notice)
    if now.dead_letters:
        say(f"{counted(now.dead_letters, 'message')} kept failing; see `otsing dead-letters`.")


def _given(flags: Mapping[str, Any]) -> admin.Overrides:
    return {name: value for name, value in flags.items() if value is not None}


def _name_seeds(checks: Sequence[SeedCheck]) -> None:
    troubled = [each for each in checks if each.problem]
    for each in troubled[:_NAMED_SEEDS]:
        say(f"{'No page from' if each.reached else 'Cannot reach'} {each.name}: {each.problem}.")
    if more := len(troubled[_NAMED_SEEDS:]):
        say(f"And {more:,} more seeds gave no page; `otsing seeds` lists them.")
