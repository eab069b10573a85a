"""`otsing status` and `otsing why`."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict

import click

from otsing.admin import targets
from otsing.admin.status import Status, of_installation
from otsing.model.wording import counted
from otsing_cli import options
from otsing_cli.terminal import plain, say


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@options.installation_options
def status(as_json: bool) -> None:
    """Show progress, freshness, errors by cause and sizes."""
    installation = options.installation()
    if not installation.exists:
        say(f"There is no data folder {options.data_folder()} yet; `otsing crawl URL` makes it.")
    now, outage = of_installation(installation)
    click.echo(json.dumps(asdict(now), indent=2) if as_json else "\n".join(map(plain, _lines(now))))
    if outage:
        raise outage


@click.command()
@click.argument("url")
@options.installation_options
def why(url: str) -> None:
    """Say why a URL is or is not in the index, and when it is next due."""
    from otsing.admin.why import explain

    spellings = targets.spellings(url)
    for line in explain(options.installation().connections(), spellings):
        click.echo(plain(line))


def _lines(now: Status) -> Iterator[str]:
    yield f"URLs     {now.known:,} known, {now.due:,} due"
    yield f"Hosts    {now.hosts:,} known, {now.hosts_with_pages:,} with pages"
    yield f"Stored   {counted(now.stored, 'page')}, {_size(now.page_bytes)} before compression"
    if now.records:
        yield f"Records  {now.records:,}"
    yield from _index_lines(now)
    if now.median_age_days is not None and now.oldest_age_days is not None:
        oldest = counted(now.oldest_age_days, "day")
        yield f"Age      median {counted(now.median_age_days, 'day')}, oldest {oldest}"
    yield "Queued   " + ", ".join(f"{size:,} {name}" for name, size in now.queued.items())
    if now.dead_letters:
        yield f"Failed   {counted(now.dead_letters, 'message')}; see `otsing dead-letters`"
    if now.index_fault:
        yield f"Waiting  {now.index_fault}"
    if now.rest:
        yield f"Resting  {now.rest}"
    if now.scripted_hosts:
        yield f"Scripted {', '.join(now.scripted_hosts)}"
    if now.notices:
        yield from ("", "Needs attention:", *(f"  {notice}" for notice in now.notices))
    yield from _list("URLs that gave no page, by cause", now.causes, "{:,}")
    yield from _list("Slowest hosts, in seconds an answer", now.slowest_hosts, "{:.3f}")
    title = "Hosts too large for their delay, in days to visit every page"
    yield from _list(title, now.oversized_hosts, "{:,.1f}")


def _index_lines(now: Status) -> Iterator[str]:
    if now.indexed is None:
        yield "Indexed  unknown"
    else:
        rebuilding = "; a new index is being built" if now.reindexing else ""
        yield f"Indexed  {counted(now.indexed, 'page')}, {_size(now.index_bytes or 0)}{rebuilding}"
    if now.awaiting_analysis:
        yield "         The other pages follow when `otsing crawl` ends. Run it if it has stopped."
    if now.embedded or now.to_embed:
        yield f"Embedded {counted(now.embedded, 'page')}, {now.to_embed:,} waiting"


def _list(title: str, figures: Mapping[str, float], form: str) -> Iterator[str]:
    if figures:
        yield from ("", f"{title}:")
        yield from (f"{form.format(figure):>9}  {name}" for name, figure in figures.items())


def _size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
