"""Why a URL is or is not in the index, in words."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from otsing.admin.reach import outcome
from otsing.connections import Connections
from otsing.frontier import admission, moves, robots_file, scope
from otsing.model import urls
from otsing.model.causes import Cause
from otsing.model.host_record import HostRecord
from otsing.model.settings import Settings
from otsing.model.url_record import Shelf, UrlRecord
from otsing.process import copies
from otsing.search.duplicates import shown_for
from otsing.storage import control


def explain(connections: Connections, spellings: Sequence[str]) -> list[str]:
    """Lines about the first of these URLs that is known, or else about the first."""
    known = connections.rows.get_many(UrlRecord, [urls.page_id(url) for url in spellings])
    url = next((url for url in spellings if urls.page_id(url) in known), spellings[0])
    state, record = control.read(connections.rows), known.get(urls.page_id(url))
    if not record:
        return [url, f"Not indexed: {_why_unknown(connections, state.settings, url)}."]
    lines = [*_standing(connections, state.settings, record), *_visits(connections, state, record)]
    return [url, *lines]


def _why_unknown(connections: Connections, settings: Settings, url: str) -> str:
    cause = scope.refusals(connections.rows, settings, [url]).get(url) or admission.refusal(url)
    if cause or robots_file.disallowed(connections, settings.robot.name, [url]):
        return outcome(UrlRecord(url, cause=cause or Cause.ROBOTS))
    return "no crawled page links to it, or only by nofollow or in a trap; make it a seed"


def _standing(connections: Connections, settings: Settings, record: UrlRecord) -> Iterator[str]:
    if not record.stored:
        yield f"Not indexed: {outcome(record) if record.cause else 'it has not been fetched yet'}."
        end = moves.destinations(connections.rows, [record.url]).get(record.url)
        if end and end != record.moved_to:
            yield f"The redirects end at {end}."
        return
    described = connections.index.describe(record.id)
    if not described:
        yield "Stored, and waiting to be indexed; `otsing crawl` finishes that."
    else:
        yield f'Indexed as "{described["title"]}" ({record.size:,} bytes).'
        if shown := shown_for(connections.index, record.url):
            yield f"It is a duplicate: results show {shown} in its place."
    for batch in copies.read(connections.pages, [record.id], settings.robot.name):
        if (copy := batch.copies[record.id]) and copy.parsed.truncations:
            yield f"Only its beginning was read: {', '.join(copy.parsed.truncations)}."
    if record.failures:
        crawl = settings.crawl
        yield (
            f"The last visit failed: {outcome(record)}. The copy stays until"
            f" {crawl.remove_after_failures} visits in a row have failed, over"
            f" {crawl.remove_after_days:g} days; {record.failures} have."
        )


def _visits(connections: Connections, state: control.Control, record: UrlRecord) -> Iterator[str]:
    now = connections.clock.now()
    if record.visited_at:
        yield f"Last visited {_time(record.visited_at)}."
    if record.shelf is Shelf.PARKED:
        yield "It is not due again."
    elif not record.is_due(now):
        yield f"Next due {_time(record.due_at)}."
    else:
        hindrance = state.rest(now) or _hindrance(connections, state.settings, record)
        yield f"Due now, but {hindrance}." if hindrance else "Due now."


def _hindrance(connections: Connections, settings: Settings, record: UrlRecord) -> str | None:
    crawl, host = settings.crawl, connections.rows.get(HostRecord, record.host)
    if record.shelf is Shelf.NEW:
        if 0 < crawl.max_pages <= connections.table.totals().get("stored", 0):
            return "crawl.max_pages is reached"
        if host and 0 < crawl.max_pages_per_host <= host.pages:
            return "its host has reached crawl.max_pages_per_host"
    if host and not host.lease and host.next_at > connections.clock.now() + host.delay(crawl):
        return f"its server has asked for a pause until {_time(host.next_at)}"
    return None


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M UTC")
