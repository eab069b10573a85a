"""Reports: the URLs by cause or state, the links that are broken, and visitors' searches."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from otsing.admin import targets, url_lists
from otsing.admin.installation import Installation
from otsing.admin.searches import history
from otsing.analytics import reports as analytics
from otsing.analytics.reports import FailedQuery, QueryFigures
from otsing.connections import Connections
from otsing.linkgraph import inlinks
from otsing.linkgraph.inlinks import Inlink
from otsing.linkgraph.inlinks import Inlinks as Inlinks
from otsing.model import urls as addresses
from otsing.model.chunking import chunks
from otsing.model.clock import DAY
from otsing.model.errors import OtsingError
from otsing.model.host_record import HostName
from otsing.model.url_record import UrlRecord, UrlState, is_broken
from otsing.storage.rows import Rows

MAX_LINKING_PAGES = 1000  # listed for one URL; all are counted

_ROWS_A_READ = 1000


class ReportedState(StrEnum):
    STORED = "stored"
    WAITING = "waiting"  # for its first visit
    BROKEN = "broken"  # its last visit failed, or found no such page
    SKIPPED = "skipped"  # it has no page for another reason, such as a redirect or noindex
    SUSPENDED = "suspended"  # out of scope, excluded or blocked


@dataclass(frozen=True)
class ReportedUrl:
    url: str
    state: ReportedState
    cause: str
    detail: str
    visited: str | None  # ISO 8601


@dataclass(frozen=True)
class BrokenLink:
    url: str
    cause: str
    pages: int  # that link to it
    linked_from: tuple[Inlink, ...]


def urls(
    installation: Installation,
    *,
    host: str | None = None,
    days: float | None = None,
    cause: str | None = None,
    state: ReportedState | None = None,
) -> Iterator[ReportedUrl]:
    """In no promised order. `cause` may be a part of one, such as 404, in any letter case.

    `host` is taken with and without www., and `days` keeps the URLs that were visited in them.
    """
    connections = installation.connections(index=False)
    since = connections.clock.now() - days * DAY if days else 0
    rows, part = connections.rows, " ".join((cause or "").casefold().split())
    hosts = _hosts(rows, host) if host else []
    # "redirect" is not "too many redirects".
    is_whole = part in map(str.casefold, url_lists.causes(rows))

    def is_asked(own: str) -> bool:
        is_named = own.casefold() == part if is_whole else part in own.casefold()
        return is_named and (state is not ReportedState.BROKEN or is_broken(own))

    if part or state in (ReportedState.BROKEN, ReportedState.SKIPPED):
        records = url_lists.with_causes(rows, is_asked, hosts)
    else:
        records = url_lists.of_hosts(
            rows,
            hosts or url_lists.all_hosts(rows),
            after=UrlState.SUSPENDED if state is ReportedState.SUSPENDED else "",
            before=UrlState.SCHEDULED if state is ReportedState.WAITING else None,
        )
    return (
        _reported(record)
        for record in records
        if record.visited_at >= since and state in (None, state_of(record))
        if not record.is_wrong_guess
    )


def broken_links(
    installation: Installation, *, host: str | None = None, days: float | None = None
) -> list[BrokenLink]:
    """The broken URLs that some page links to, the most linked first.

    `host` chooses the site whose pages have the links, wherever those lead.
    """
    connections = installation.connections(index=False)
    rows, bucket = connections.rows, connections.bucket
    since = connections.clock.now() - days * DAY if days else 0
    sites = {addresses.site(name) for name in _hosts(rows, host)} if host else set()
    records = (
        _of(rows, inlinks.targets(rows, bucket, sites))
        if sites
        else url_lists.with_causes(rows, is_broken)
    )
    causes = {
        x.url: x.cause
        for x in records
        if state_of(x) is ReportedState.BROKEN and x.visited_at >= since
    }
    found = inlinks.find(rows, bucket, causes, MAX_LINKING_PAGES, sites)
    links = [BrokenLink(url, causes[url], each.pages, each.first) for url, each in found.items()]
    return sorted(links, key=lambda link: (-link.pages, link.url))


def linked_from(connections: Connections, url: str, most: int = MAX_LINKING_PAGES) -> Inlinks:
    """The pages that link to a kept URL, directly or through redirects."""
    return inlinks.find(connections.rows, connections.bucket, [url], most).get(url, Inlinks())


def searches(
    installation: Installation,
    *,
    host: str | None = None,
    days: int | None = None,
    limit: int | None = None,
) -> list[QueryFigures]:
    """The commonest first."""
    figures = history(installation.connections(index=False))
    return analytics.searches(figures, host=host, days=days, limit=limit)


def no_results(
    installation: Installation,
    *,
    host: str | None = None,
    days: int | None = None,
    limit: int | None = None,
) -> list[FailedQuery]:
    """The queries that found nothing as typed, the commonest first."""
    figures = history(installation.connections(index=False))
    return analytics.no_results(figures, host=host, days=days, limit=limit)


def state_of(record: UrlRecord) -> ReportedState:
    if record.state is UrlState.SUSPENDED:
        return ReportedState.SUSPENDED
    if is_broken(record.cause):
        return ReportedState.BROKEN
    if record.stored:
        return ReportedState.STORED
    return ReportedState.SKIPPED if record.cause else ReportedState.WAITING


def _of(rows: Rows, wanted: list[str]) -> Iterator[UrlRecord]:
    for ids in chunks(map(addresses.page_id, wanted), _ROWS_A_READ):
        yield from rows.get_many(UrlRecord, ids).values()


def _hosts(rows: Rows, typed: str) -> list[str]:
    site = addresses.site(addresses.host(targets.url(typed)))
    if found := sorted(rows.get_many(HostName, [site, f"www.{site}"])):
        return found
    if found := [name for name in url_lists.all_hosts(rows) if _portless_site(name) == site]:
        return found
    raise OtsingError(f"The crawl has no host {site}; check its spelling.")


def _portless_site(host: str) -> str:
    return addresses.site(addresses.host_name(host))


def _reported(record: UrlRecord) -> ReportedUrl:
    at = record.visited_at
    visited = datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds") if at else None
    detail = record.detail or (record.moved_to and f"to {record.moved_to}")
    return ReportedUrl(record.url, state_of(record), record.cause, detail, visited)
