"""`otsing crawl` and `otsing up`."""

import signal
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click

from otsing.admin import again, reach, seeds, status, targets
from otsing.connections import Connections
from otsing.frontier.seeds import Seed
from otsing.model import urls
from otsing.model.errors import OtsingError
from otsing.model.host_record import HostRecord
from otsing.model.settings import Order
from otsing.model.url_record import UrlRecord
from otsing.storage import control
from otsing_cli import options, progress, serve
from otsing_cli.installation import Installation
from otsing_cli.terminal import counted, leave, say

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
        options.installation_options,
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


@click.command()
@click.option("--again", "revisit", is_flag=True, help="Visit all known URLs now, or those given.")
@_crawl_options
def crawl(addresses: Sequence[str], seed_file: Path | None, revisit: bool, **flags: Any) -> None:
    """Add seeds, crawl until nothing is due, and leave everything searchable."""
    given = _given(addresses, seed_file)
    installation = _prepared(flags, needs_seeds=not given)
    connections = installation.connections()
    try:
        if revisit:
            given = _revisit(connections, addresses, given)
        run_crawl(installation, given)
    finally:
        control.change(connections.rows, overrides={})


@click.command()
@serve.address_options
@_crawl_options
def up(
    addresses: Sequence[str], seed_file: Path | None, host: str, port: int, **flags: Any
) -> None:
    """Crawl and serve together, with the schedules running, until Ctrl-C."""
    given = _given(addresses, seed_file)
    installation = options.installation()
    with serve.site(installation, host, port) as url, suppress(KeyboardInterrupt):
        connections = _prepared(flags, installation=installation).connections()
        seeds.add(connections, given)
        serve.announce(url)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        watch = _seed_watch(connections, given)
        try:
            with progress.showing(lambda: watch() or progress.crawling(connections)) as tick:
                installation.keep_crawling(tick)
        finally:
            control.change(connections.rows, overrides={})
    leave(0)


def run_crawl(installation: Installation, wanted: Sequence[str | Seed]) -> None:
    """Add these seeds, crawl to the end and report."""
    given = [Seed(each) if isinstance(each, str) else each for each in wanted]
    connections, started = installation.connections(create=True), time.monotonic()
    seeds.add(connections, given)
    with progress.showing(partial(progress.crawling, connections)) as tick:
        installation.crawl(tick)
    reached = reach.of_seeds(connections.rows, given)
    if given and not any(each.reached for each in reached):
        _name_seeds(reached[1:])
        raise OtsingError(
            f"Cannot reach {reached[0].name}: {reached[0].problem}."
            " Check the address and the server, then run the command again."
        )
    _name_seeds(reached)
    _summarise(connections, time.monotonic() - started)


def _given(addresses: Sequence[str], seed_file: Path | None) -> list[Seed]:
    typed = [seed for address in addresses for seed in targets.seeds(address)]
    listed = targets.read_seeds(seed_file.expanduser()) if seed_file else []
    return list({seed.url: seed for seed in [*listed, *typed]}.values())


def _prepared(
    flags: Mapping[str, Any], *, needs_seeds: bool = False, installation: Installation | None = None
) -> Installation:
    installation = installation or options.installation()
    if installation.is_demo:
        raise OtsingError("That data folder is the demo's; name another with --data.")
    if needs_seeds and not (
        installation.exists and installation.connections(index=False).table.totals().get("known")
    ):
        raise OtsingError("There is nothing to crawl yet; name a seed: `otsing crawl URL`.")
    installation.apply_settings({name: value for name, value in flags.items() if value is not None})
    installation.expect_crawl()
    return installation


def _revisit(
    connections: Connections, addresses: Sequence[str], given: Sequence[Seed]
) -> list[Seed]:
    """Make the given pages and hosts due, or all. Returns those unknown, which become seeds."""
    if not given:
        again.everything(connections)
    rows, bare = (
        connections.rows,
        {urls.host(targets.url(x)) for x in addresses if targets.is_host(x)},
    )
    bare |= {seed.via for seed in given if seed.via and targets.is_host(seed.via)}
    hosts = rows.get_many(HostRecord, bare | {f"www.{name}" for name in bare})
    pages = rows.get_many(UrlRecord, [seed.id for seed in given])
    again.hosts(connections, hosts)
    again.pages(connections, [record.url for record in pages.values()])
    known = {
        seed.via or seed.url for seed in given if seed.id in pages or urls.host(seed.url) in hosts
    }
    return [seed for seed in given if (seed.via or seed.url) not in known]


def _seed_watch(connections: Connections, given: Sequence[Seed]) -> Callable[[], None]:
    """Names the seeds that `up` cannot reach, once the crawl has come to rest."""
    waiting = list(given)

    def watch() -> None:
        if waiting and not connections.table.totals().get("busy hosts"):
            _name_seeds(reach.of_seeds(connections.rows, waiting))
            waiting.clear()

    return watch


def _name_seeds(reached: Sequence[reach.Reach]) -> None:
    troubled = [each for each in reached if each.problem]
    for each in troubled[:_NAMED_SEEDS]:
        say(f"{'No page from' if each.reached else 'Cannot reach'} {each.name}: {each.problem}.")
    if more := len(troubled[_NAMED_SEEDS:]):
        say(f"And {more:,} more seeds gave no page; `otsing seeds` lists them.")


def _summarise(connections: Connections, seconds: float) -> None:
    now = status.status(connections)
    click.echo(
        f"{counted(now.indexed or 0, 'page')} from {counted(now.hosts_with_pages, 'host')}"
        f" can be searched ({seconds:.1f} s)."
    )
    if now.due:
        reason = now.rest or "a page budget is spent, or a server has asked for a pause"
        say(f"{counted(now.due, 'URL')} left waiting: {reason}.")
    if now.dead_letters:
        say(f"{counted(now.dead_letters, 'message')} kept failing; see `otsing dead-letters`.")
